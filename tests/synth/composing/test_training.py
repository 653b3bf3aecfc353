"""Worked trajectories, splits, the report and the choice of tasks, on composed tasks."""

import json
import re
import shutil
import tarfile
from itertools import pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner

from g6.core import Call, Refusal
from g6.core.llm import ToolCall
from support.agents import write_result
from synth import generate_tasks, rl
from synth.evaluation.commands import report
from synth.evaluation.results import find_attempts
from synth.evaluation.solve import solve_tasks
from synth.evaluation.trajectory import Instruction, Thought, ToolResult
from synth.exporting.command import export

# Ids, codes and addresses, and whatever is set as code.
CITED = re.compile(r"\b[A-Za-z]+-?\d{2,}(?:@example\.org)?|(?<=`)[\w./-]+(?=`)")


def solve_worked(root, node_modules):
    server = str(node_modules / "server-filesystem-2026")
    solve_tasks(rl.find_tasks(root), root / "results", jobs=1, server=server, call=Call(), worked=True)
    return find_attempts([root / "results"])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("composed")
    generate_tasks(root, n=14, types=["composed"], seed=2)
    generate_tasks(root, n=1, types=["composed"], difficulty="expert", seed=2)
    generate_tasks(root, n=2, types=["size_classification", "uppercase"], difficulty="easy")
    return root


@pytest.fixture(scope="module")
def worked(root, node_modules):
    return solve_worked(root, node_modules)


def invoke(command, *arguments):
    done = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def tasks_in(dataset, split):
    return {json.loads(line)["task"] for line in (dataset / f"{split}.jsonl").read_text().splitlines()}


def test_worked_trajectories_pass_and_are_marked_as_scripted(worked):
    assert {(attempt.outcome, attempt.scripted) for attempt in worked} == {("pass", True)}


def test_reasoning_cites_only_what_has_been_shown(worked):
    cited = 0
    for attempt in [each for each in worked if each.structure]:
        shown = ""
        for step in attempt.steps():
            if isinstance(step, Instruction | ToolResult):
                shown += step.text
            elif isinstance(step, Thought):
                names = CITED.findall(
                    step.text.partition("I need to make")[0].partition("I'll start with")[0]
                )
                assert [name for name in names if name not in shown] == [], attempt.task
                cited += len(names)
    assert cited > 500


def test_they_explore_in_several_ways_slip_and_read_back(worked):
    tools, slips = set(), 0
    for attempt in worked:
        steps = attempt.steps()
        calls = [step.name for step in steps if isinstance(step, ToolCall)]
        tools.update(calls)
        slips += any(isinstance(step, ToolResult) and "ENOENT" in step.text for step in steps)
        assert calls[-1] in ("read_text_file", "list_directory")
    assert len(tools) >= 11
    assert 0 < slips < len(worked) / 2


def test_a_slip_is_a_real_one(worked):
    for attempt in worked:
        steps = attempt.steps()
        for before, step in pairwise(steps):
            if isinstance(step, Thought) and re.match("There is no such|That failed|No matches", step.text):
                assert re.search("ENOENT|does not exist|No matches", before.text)


def test_a_stored_composed_task_is_still_solved_with_its_reasoning(tmp_path, node_modules):
    with tarfile.open(Path(__file__).parents[1] / "stored" / "composed-1.tar.gz") as shard:
        shard.extractall(tmp_path, filter="data")
    (attempt,) = solve_worked(tmp_path, node_modules)
    assert any("Step 1: " in step.text for step in attempt.steps() if isinstance(step, Thought))


@pytest.mark.parametrize("text", ["{", '{"inquiries": [{"intent": "", "files": ["../x"]}]}'])
def test_damaged_reasoning_is_named(text, tmp_path, node_modules):
    generate_tasks(tmp_path, n=1, types=["composed"], difficulty="easy")
    (rl.find_tasks(tmp_path)[0].folder / "reasoning.json").write_text(text)
    with pytest.raises(Refusal, match=r"reasoning\.json is damaged"):
        solve_worked(tmp_path, node_modules)


VALUES = {
    "generator": lambda task: {task.generator},
    "difficulty": lambda task: {task.difficulty},
    "world": lambda task: {task.structure.world} if task.structure else set(),
    "chain": lambda task: {task.structure.chain if task.structure else task.generator},
    "part": lambda task: set(task.structure.chain) if task.structure else set(),
}


@pytest.mark.parametrize("trait", VALUES)
def test_each_test_task_has_something_that_training_lacks_in_export_and_rl_alike(
    trait, root, worked, tmp_path
):
    train, test = rl.split_tasks(rl.find_tasks(root), trait, seed=3)
    trained_on = set().union(*map(VALUES[trait], train))
    assert train
    assert test
    assert all(VALUES[trait](task) - trained_on for task in test)
    invoke(export, root / "results", "--hold-out", trait, "--seed", 3, "--out", tmp_path / "chats")
    invoke(
        export,
        "--format",
        "prompts",
        "--dir",
        root,
        "--hold-out",
        trait,
        "--seed",
        3,
        "--out",
        tmp_path / "prompts",
    )
    assert (
        tasks_in(tmp_path / "chats", "test")
        == tasks_in(tmp_path / "prompts", "test")
        == {t.name for t in test}
    )


def test_gold_reads_only_what_an_expert_task_needs(root):
    (task,) = [each for each in rl.find_tasks(root) if each.difficulty == "expert"]
    with rl.Environment(task) as environment:
        calls = [call for turn in environment.gold() for call in turn.calls]
        read = [Path(path) for _, arguments in calls for path in arguments.get("paths", [])]
        assert 20_000 < sum(path.stat().st_size for path in read) < 250_000


def test_named_values_are_held_out(root, tmp_path):
    flags = ["--format", "prompts", "--dir", root, "--out", tmp_path / "set"]
    assert "Held out: expert." in invoke(export, *flags, "--hold-out", "difficulty=expert")
    _, test = rl.split_tasks(rl.find_tasks(root), "Difficulty = expert, easy")
    assert sorted(task.difficulty for task in test) == ["easy", "easy", "expert"]


@pytest.mark.parametrize(
    ("hold_out", "message"),
    [
        ("planet", "not something to hold out"),
        ("world=", "not something to hold out"),
        ("world=moon", "No task has the world `moon`"),
        ("difficulty=easy,standard,expert", "no training task"),
    ],
)
def test_a_split_that_would_test_nothing_is_refused(root, hold_out, message):
    with pytest.raises(Refusal, match=message):
        rl.split_tasks(rl.find_tasks(root), hold_out)


def test_the_report_gives_rates_by_part_and_chain_length(root, worked, tmp_path):
    results = Path(shutil.copytree(root / "results", tmp_path / "results"))
    failed = next(attempt for attempt in find_attempts([results]) if attempt.difficulty == "expert")
    meta = failed.folder / "meta.json"
    meta.write_text(meta.read_text().replace('"success": true', '"success": false'))

    (model,) = json.loads(invoke(report, results, "--json"))["models"]
    assert {row["name"] for row in model["by_part"] if row["pass_at_1"]["value"] < 1} == set(
        failed.structure.chain
    )
    lengths = {int(row["name"]): row["pass_at_1"]["value"] for row in model["by_chain_length"]}
    assert list(lengths) == sorted(lengths)
    assert lengths.pop(len(failed.structure.chain)) == 0
    assert set(lengths.values()) == {1}
    assert "Chain length" in (results / "report.html").read_text()


def test_results_select_the_tasks_that_a_model_sometimes_passes(root, tmp_path):
    tasks = rl.find_tasks(root)
    for task, successes in zip(tasks, [(True, True), (True, False), (False, False), (False,)], strict=False):
        for run, success in enumerate(successes, 1):
            write_result(tmp_path, task.name, run=run, success=success)
    write_result(tmp_path, tasks[0].name, run=3, success=False, error="RateLimitError")

    assert rl.sometimes_passed(tasks, tmp_path / "exp") == [tasks[1]]
    invoke(
        export,
        "--format",
        "prompts",
        "--dir",
        root,
        "--sometimes-passed",
        tmp_path / "exp",
        "--out",
        tmp_path / "set",
    )
    assert tasks_in(tmp_path / "set", "train") == {tasks[1].name}
    with pytest.raises(Refusal, match="two scored attempts"):
        rl.sometimes_passed(tasks[3:], tmp_path / "exp")
    write_result(tmp_path, tasks[0].name, model="other")
    with pytest.raises(Refusal, match="several models"):
        rl.sometimes_passed(tasks, tmp_path / "exp")
