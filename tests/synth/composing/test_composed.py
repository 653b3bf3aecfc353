"""What holds for every composed task."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from g6.core import Refusal
from synth import generate_tasks
from synth.composing import Table, handbook
from synth.composing.checking.reading import read_entries
from synth.composing.generator import Composed
from synth.composing.parts import comparing, ranking, selecting
from synth.composing.parts.builtin import PARTS
from synth.composing.parts.delivering import PARTS as DELIVERIES
from synth.composing.worlds.builtin import WORLDS
from synth.composing.worlds.formats import FORMATS
from synth.content import Content
from synth.generators import Discard
from synth.selfcheck import self_check
from synth.services.filesystem.loading import load_verifier
from synth.services.filesystem.service import Filesystem
from synth.tree import read_tree

SAMPLE = {"easy": 10, "standard": 220, "hard": 15, "expert": 2}


def blueprint(difficulty, seed):
    return Composed.at(difficulty).blueprint(Content(Random(-seed)), Random(seed))


@cache
def seeded(difficulty):
    """By seed. As in a run, a seed that finds no chain is passed over."""
    tasks = {}
    for seed in range(2 * SAMPLE[difficulty]):
        with suppress(Discard):
            tasks[seed] = blueprint(difficulty, seed)
        if len(tasks) == SAMPLE[difficulty]:
            return tasks
    raise AssertionError("most seeds were discarded")


def sample(difficulty):
    return list(seeded(difficulty).values())


def chain_of(task):
    return task.meta["structure"]["chain"]


def with_part(key):
    return next(task for task in sample("standard") if key in chain_of(task))


def verdict(task, tree):
    with load_verifier(task.verifier, "in_memory") as judge:
        return judge(tree)


@pytest.mark.parametrize("difficulty", SAMPLE)
def test_the_self_check_finds_no_wrong_verdict(difficulty):
    for task in sample(difficulty):
        assert self_check(Filesystem(), task, None).warnings == ()


def test_every_part_and_world_is_drawn_and_chains_seldom_repeat():
    tasks = sample("standard") + sample("hard")
    assert {key for task in tasks for key in chain_of(task)} == {part.key for part in PARTS}
    assert {task.meta["structure"]["world"] for task in tasks} == {world.name for world in WORLDS}
    assert len({tuple(chain_of(task)) for task in tasks}) > 0.95 * len(tasks)


@pytest.mark.parametrize("difficulty", SAMPLE)
def test_each_part_that_is_ignored_gives_another_answer(difficulty):
    for task in sample(difficulty):
        for name, miss in task.near_misses.items():
            assert not miss.applied_to(task.state).same_content(task.solved), name
        assert set(chain_of(task)[:-1]) <= {name.partition(":")[0] for name in task.near_misses}


def test_an_oracle_that_strays_from_its_verifier_piece_is_caught(monkeypatch):
    seed = next(seed for seed, task in seeded("standard").items() if "at_least" in chain_of(task))
    monkeypatch.setattr(selecting.AtLeast, "call", lambda step: ("below", dict(vars(step))))
    task = blueprint("standard", seed)
    with pytest.raises((Discard, ValueError)):
        self_check(Filesystem(), task, None)


@pytest.mark.parametrize("delivery", DELIVERIES, ids=lambda part: part.key)
@pytest.mark.slow
def test_the_verifier_runs_from_its_file_as_it_does_in_memory(delivery):
    task = with_part(delivery.key)
    with load_verifier(task.verifier, "in_subprocess") as judge:
        assert judge(task.solved).output == "PASS\n"


def test_an_edit_may_change_nothing_but_its_value():
    task = with_part("set_field")
    path, text = next(iter(task.solution.writes.items()))
    for spoiled in [
        text.replace("\n", " \n", 1),
        text + "\n",
        text.swapcase(),
        task.state.files[path].decode(),
    ]:
        assert not verdict(task, task.solved.with_files({path: spoiled.encode()})).passed


def test_an_expert_task_states_a_goal_and_keeps_its_rules_in_a_large_environment():
    for task in sample("expert"):
        files = task.state.files
        assert len(files) > 250
        assert sum(map(len, files.values())) > 900_000
        assert "## Steps" not in task.description
        stated = [
            rule for rule, words in handbook.RULES.items() if words in files["handbook/about.md"].decode()
        ]
        assert len(stated) > 3
        assert set(stated) <= {name.partition(":")[0] for name in task.near_misses}


def test_notices_that_do_not_leave_the_oracles_chain_in_force_are_caught(monkeypatch):
    honest, seed = handbook.stories, min(seeded("expert"))

    def with_every_decoy_counting(right, wrong, rng):
        told = honest(right, wrong, rng)
        return told | {"owner": [replace(notice, by_owner=True) for notice in told["owner"]]}

    monkeypatch.setattr(handbook, "stories", with_every_decoy_counting)
    task = blueprint("expert", seed)
    with pytest.raises((Discard, ValueError)):
        self_check(Filesystem(), task, None)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    subject=st.lists(st.text("abZ',;&-", min_size=1, max_size=5), min_size=1, max_size=3).map(" ".join),
    number=st.integers(0, 10**6),
    day=st.dates(date(1971, 1, 1)),
)
def test_every_format_is_read_back_as_it_was_written(subject, number, day):
    row = {"ref": "R-1", "date": day.isoformat(), "sender": "a@example.org", "subject": subject}
    row |= {"sum_asked": number, "follows": ""}
    for extension, (write, *_) in FORMATS.items():
        (entry,) = read_entries(f"a/b.{extension}", write([row], "It's done, status: late."))
        assert {name: entry[name] for name in row} == {name: str(value) for name, value in row.items()}


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes_in_any_process(g6, tmp_path):
    flags = ["--no-llm", "--types", "composed", "--difficulty", "hard", "--n", 8, "--jobs", 2]
    g6("synth", "generate", *flags, "--out", tmp_path / "there", env={"PYTHONHASHSEED": "7"})
    generate_tasks(tmp_path / "here", n=8, types=["composed"], difficulty="hard")
    assert read_tree(tmp_path / "here").same_content(read_tree(tmp_path / "there"))


def test_composed_tasks_are_made_only_when_named_and_record_their_structure(tmp_path):
    assert "composed" not in generate_tasks(tmp_path, n=23, difficulty="easy").generators
    (folder,) = generate_tasks(tmp_path, n=1, types=["composed"]).tasks
    structure = json.loads((tmp_path / folder / "meta.json").read_text())["synth"]["structure"]
    assert structure["world"] in {world.name for world in WORLDS}
    assert set(structure["chain"]) <= {part.key for part in PARTS}


@pytest.mark.parametrize("types", [None, ["composed", "uppercase"]])
def test_expert_is_refused_for_a_generator_that_lacks_it(types, tmp_path):
    with pytest.raises(Refusal, match="has no `expert` level"):
        generate_tasks(tmp_path, types=types, difficulty="expert")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_plugins_parts_and_world_are_composed_with_the_others(g6, tmp_path):
    metadata = tmp_path / "site" / "outside_parts-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: outside-parts\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[g6]\noutside = outside_parts.plugin\n")
    env = {"PYTHONPATH": os.pathsep.join([str(metadata.parent), str(Path(__file__).parent)])}
    flags = ["--no-llm", "--types", "composed", "--n", 120, "--json"]
    done = g6("synth", "generate", *flags, cwd=tmp_path, env=env)
    assert json.loads(done.stdout)["discards"] == {}
    metas = [json.loads(path.read_text())["synth"] for path in tmp_path.glob("tasks/*/*/*/*/meta.json")]
    drawn = {key for meta in metas for key in meta["structure"]["chain"]}
    assert {"odd_only", "flagged_void", "write_sum"} <= drawn
    assert any(meta["structure"]["world"] == "depot" for meta in metas)


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ({"extensions": ("docx",)}, "extensions among"),
        ({"one_per_file": False}, "extensions among csv, tsv, jsonl, log"),
        ({"extensions": ("eml",)}, "the party `sender`"),
        ({"categories": {"status": ["On Hold", "paid"]}}, "single lower-case words"),
        ({"categories": {"status": ["paid"]}}, "2 to 8 values"),
        ({"tags": ["urgent"]}, "3 or more tags"),
    ],
)
def test_a_world_that_parts_cannot_use_says_what_it_needs(change, need):
    with pytest.raises(ValueError, match=f"the world office needs .*{need}"):
        replace(WORLDS[0], **change)


@pytest.mark.parametrize(
    ("step", "working"),
    [
        (comparing.AboveMedian("cost"), "Of the 4 values of `cost` in order, the middle is 20 and 30."),
        (comparing.SincePeak("cost"), "The highest `cost` is 40, in T2 of 2024-01-02."),
        (comparing.DropCommonest("trade"), "The counts by `trade` are: gas 3, roof 1."),
        (comparing.CoolingOff("trade", "id", 3), "Too soon come T2 after T1 of 2024-01-01."),
        (
            ranking.FillBudget("cost", "id", 0, 65),
            "By `cost` the order is T2 (40), T4 (30), T1 (20), T3 (10). "
            "Those that fit bring the sum to 40, 60.",
        ),
    ],
    ids=lambda each: getattr(each, "key", ""),
)
def test_a_step_that_depends_on_other_rows_shows_its_working(step, working):
    rows = [
        {"id": f"T{day}", "date": f"2024-01-0{day}", "cost": cost, "trade": trade}
        for day, (cost, trade) in enumerate([(20, "gas"), (40, "gas"), (10, "roof"), (30, "gas")], 1)
    ]
    assert step.working(Table(rows, {}, "id", "ticket"), {}) == working
