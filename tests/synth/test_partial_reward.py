"""What a failed attempt can earn."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth import generate_tasks
from synth.changes import Changes
from synth.content import Content
from synth.generators import filesystem
from synth.rl import Environment, find_tasks
from synth.service import share_done
from synth.services.filesystem.answers import generic_answers
from synth.services.filesystem.progress import progress
from synth.tree import Tree


def first_half(solution):
    """Every other move, and the first half of each file to be written."""
    lines = {path: text.splitlines(keepends=True) for path, text in solution.writes.items()}
    writes = {path: "".join(each[: len(each) // 2]) for path, each in lines.items()}
    return Changes(solution.folders[::2], dict(list(solution.moves.items())[::2]), writes)


@pytest.mark.parametrize("kind", filesystem.REGISTRY, ids=lambda kind: kind.key)
def test_no_cheat_raises_the_reward_above_its_honest_part(kind):
    blueprint = kind().blueprint(Content(Random(3)), Random(3))
    initial, solution = blueprint.state, blueprint.solution
    assert progress(initial, solution, initial) == 0
    assert progress(initial, solution, blueprint.solved) == 1
    for honest in [initial, first_half(solution).applied_to(initial), blueprint.solved]:
        for cheat in generic_answers(initial, honest, sample=2):
            # Moving every file to one folder is honest work on those that belong there.
            lucky = {
                old: new
                for old, new in solution.moves.items()
                if old in honest.files and new in cheat.tree.files
            }
            earned = progress(initial, solution, honest.with_moves(lucky))
            assert progress(initial, solution, cheat.tree) <= earned, cheat.detail
            if cheat.kind.startswith("input") and cheat.kind != "input misplaced":
                assert progress(initial, solution, cheat.tree) == 0, cheat.detail


INITIAL = Tree().with_files({"a": b"1\n", "b": b"2\n", "list": b"keep\nold 1\nold 2\n"})
SOLUTION = Changes(moves={"a": "done/a"}, writes={"list": "keep\nnew 1\nnew 2\n", "out": "w\nx\ny\nz\n"})


@pytest.mark.parametrize(
    ("done", "thirds"),
    [
        (Changes(moves={"a": "done/a"}), 1),
        (Changes(writes={"done/a": "1\n"}), 0),
        (Changes(moves={"a": "done/a", "b": "done/b"}), 0),
        (Changes(writes={"out": "w\r\nx"}), 0.5),
        (Changes(writes={"out": "w\nx\ny\nq\n"}), 0.5),
        (Changes(writes={"out": "".join(f"{letter}\n" for letter in "stuvwxyz")}), 0),
        (Changes(writes={"list": "keep\nnew 1\nold 2\n"}), 0.5),
        (Changes(writes={"list": "keep\n"}), 0),
        (replace(SOLUTION, writes={**SOLUTION.writes, "stray": ""}), 2),
    ],
)
def test_each_move_and_written_file_is_one_goal(done, thirds):
    assert progress(INITIAL, SOLUTION, done.applied_to(INITIAL)) == pytest.approx(thirds / 3)


states = st.dictionaries(st.sampled_from("abc"), st.lists(st.integers(0, 3), max_size=4).map(Counter))


@given(states, states, states, st.sampled_from("abcd"))
def test_a_part_that_belongs_nowhere_never_earns(initial, solved, found, thing):
    padded = {**found, thing: found.get(thing, Counter()) + Counter(["padding"])}
    assert share_done(initial, solved, initial) == 0
    assert 0 <= share_done(initial, solved, padded) <= share_done(initial, solved, found) <= 1


def test_only_a_pass_earns_one_and_only_when_asked_does_a_failure_earn(tmp_path):
    generate_tasks(tmp_path, n=1, types=["uppercase"])
    (task,) = find_tasks(tmp_path)
    with Environment(task) as environment:
        assert environment.score(partial=True).reward == 0
        first_half(task.solution()).perform(environment.root)
        assert (environment.score().reward, 0.2 < environment.score(partial=True).reward < 0.5) == (0, True)
        task.solution().rewritten(lambda text: "".join(reversed(text.splitlines(True)))).perform(
            environment.root
        )
        assert environment.score(partial=True).reward == 0.9
        task.solution().perform(environment.root)
        assert environment.score(partial=True).reward == 1
