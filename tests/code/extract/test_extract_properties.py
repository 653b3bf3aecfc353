import ast

from hypothesis import given, settings
from hypothesis import strategies as st

from support.extraction import behaviour, extract, replay
from support.flow_programs import flow_program

ANSWERS = ("G6_E_SYNTAX_EDITED", "G6_E_SYNTAX_EXTRACT_REFUSED")
seeded = st.randoms(use_true_random=True)


def test_generated_programs_behave_the_same_after_each_accepted_edit():
    accepted = []

    @settings(max_examples=60)
    @given(seeded, st.booleans())
    def extract_some_runs(rng, as_method):
        source, ranges = flow_program(rng)
        expected = behaviour(source)
        options = {
            "allow_return": True,
            "allow_jumps": rng.random() < 0.7,
            "as_method": as_method and "class " in source,
        }
        for start, end in rng.sample(ranges, 5):
            reply = extract(source=source, start_line=start, end_line=end, **options)
            assert reply["warning_card"]["code"] in ANSWERS, reply["warning_card"]
            accepted.append("edited" in reply)
            if "edited" in reply:
                assert behaviour(reply["edited"]) == expected
                assert replay(source, reply["changes"]) == reply["edited"]

    extract_some_runs()

    assert sum(accepted) > len(accepted) / 3


@settings(max_examples=80)
@given(seeded, st.integers(15, 45), st.integers(0, 4), st.sampled_from(["\n", "\r\n", "\r"]))
def test_any_lines_give_an_edit_of_only_those_lines_or_a_refusal(rng, start, length, newline):
    source = flow_program(rng)[0].replace("\n", newline)

    reply = extract(source=source, start_line=start, end_line=start + length)

    assert reply["warning_card"]["code"] in ANSWERS, reply["warning_card"]
    if "edited" in reply:
        inserted, replaced = reply["changes"]
        assert [node.name for node in ast.parse(inserted["after"]).body] == ["moved_part"]
        assert inserted["before"] == ""
        assert (replaced["line"], replaced["end_line"]) == (start, start + length)
        assert replay(source, reply["changes"]) == reply["edited"]
        assert behaviour(reply["edited"]) == behaviour(source)
