import pytest

from g6.core.discovery import find


@pytest.mark.parametrize(
    ("need", "expected"),
    [
        ("change a variable's name safely", "meta_programming.rename"),
        ("rename", "meta_programming.rename"),
        ("rename a method in every file of my project", "meta_programming.rename_symbol"),
        ("pull these lines out into a helper", "meta_programming.extract_function"),
        ("split a long function", "meta_programming.extract_function"),
        ("does this file have a syntax error", "meta_programming.parse"),
        ("list the functions and classes in a module", "meta_programming.analyze"),
        ("who calls this function", "meta_programming.references"),
        ("move a module to another package", "meta_programming.rename_module"),
        ("revert my last edit", "meta_programming.undo_edit"),
        ("run pytest on my repository", "workforce.run_tests"),
        ("download an arXiv paper", "adapt_library_synthesizer.fetch_paper"),
        ("implement the algorithm from a paper", "adapt_library_synthesizer.build"),
        ("is this quote really in the source", "grounding.check_claim"),
        ("validate my plan before running it", "navigator.None"),
        ("run several calls as one script", "navigator.None"),
        ("make benchmark tasks", "synth.generate"),
    ],
)
def test_an_agents_own_words_find_the_op(need, expected):
    best = find(need)[0]
    assert f"{best.component}.{best.op}" == expected


@pytest.mark.parametrize(
    "need",
    [
        "",
        "the of and",
        "xylophone",
        "git commit",
        "commit my changes",
        "write a poem",
        "build a docker image",
        "run the dev server",
        "check the weather",
        "send an email to my team",
    ],
)
def test_nothing_is_found_for_words_that_match_nothing(need):
    assert find(need) == []
