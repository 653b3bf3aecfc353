"""What holds for every built-in generator."""

import json
import os
import sys
from dataclasses import replace
from random import Random

import pytest

from synth import generate_tasks
from synth.changes import Changes
from synth.content import Content
from synth.generators import REGISTRY, filesystem
from synth.services.filesystem.battery import answers_to
from synth.services.filesystem.running import in_process, in_subprocess
from synth.services.filesystem.service import Filesystem
from synth.services.filesystem.stage import Stage
from synth.tree import read_tree

every_generator = pytest.mark.parametrize("kind", filesystem.REGISTRY, ids=lambda kind: kind.key)


def built(kind, folder, seed, difficulty="hard"):
    generator = kind.at(difficulty)
    folder.mkdir()
    spec = generator.build(folder, Content(Random(-seed)), Random(seed))
    initial = read_tree(folder)
    generator.solve(folder, spec)
    return generator, spec, initial, read_tree(folder)


def test_the_thirteen_original_generators_take_the_first_turns():
    assert " ".join(list(REGISTRY)[:13]) == (
        "size_classification extension_grouping smallest_merge duplicate_finder uppercase pattern_matching "
        "file_splitting structure_mirror author_folders gradebased_score music_report budget_computation "
        "clause_lookup"
    )


@every_generator
def test_tasks_are_sound_vary_and_grow_with_difficulty(kind, tmp_path):
    sizes = []
    for difficulty in ("easy", "standard", "hard"):
        out = tmp_path / difficulty
        summary = generate_tasks(out, n=4, types=[kind.key], difficulty=difficulty, seed=5)
        assert (summary.discards, summary.warnings) == ({}, [])
        assert len({(out / task / "description.md").read_bytes() for task in summary.tasks}) == 4
        sizes.append(sum(map(len, read_tree(out / "test_environments").files.values())))
    assert sizes[0] < sizes[1] < sizes[2]


@every_generator
def test_the_written_script_agrees_with_the_self_check(kind, tmp_path):
    blueprint = replace(kind().blueprint(Content(Random(-1)), Random(1)), sample=1)
    source = blueprint.verifier
    (tmp_path / "verify.py").write_bytes(source.encode())
    on_disk = Stage(in_process(source), tmp_path / "disk").judge
    as_mcpmark = Stage(in_subprocess(tmp_path / "verify.py"), tmp_path / "process").judge

    answers = list(answers_to(blueprint))
    assert blueprint.verifier_runs == "in_memory"
    assert [finding for finding in Filesystem().examine(blueprint, None) if finding.wrong] == []
    for number, answer in enumerate(answers):
        for judge in [on_disk, as_mcpmark] if number in (0, 1, 6, len(answers) - 1) else [on_disk]:
            verdict = judge(answer.tree)
            assert (verdict.passed, verdict.crashed) == (answer.should_pass, False), answer.detail
            assert verdict.output.startswith("PASS" if answer.should_pass else "FAIL: ")


@every_generator
def test_every_near_miss_is_a_real_trap_in_some_task(kind, tmp_path):
    named, live = set(), set()
    for seed in range(1, 13):
        generator, spec, initial, solved = built(kind, tmp_path / str(seed), seed)
        misses = generator.near_misses(spec)
        here = {name for name, miss in misses.items() if not miss.applied_to(initial).same_content(solved)}
        assert here
        named, live = named | misses.keys(), live | here
    assert named == live


@pytest.mark.parametrize("difficulty", ["standard", "hard"])
def test_a_timeline_always_depends_on_each_date_rule_that_it_states(difficulty, tmp_path):
    for seed in range(20):
        generator, spec, _, _ = built(REGISTRY["timeline_extraction"], tmp_path / str(seed), seed, difficulty)
        misses = generator.near_misses(spec)
        for name in ("day and month swapped", "the wrong end of a month", "the wrong end of a range"):
            assert misses[name] != generator.solution(spec), (seed, name)


@every_generator
def test_the_stored_solution_gives_the_solved_copy(kind, tmp_path):
    task = tmp_path / generate_tasks(tmp_path, n=1, types=[kind.key], solutions=tmp_path / "solved").tasks[0]
    name = json.loads((task / "meta.json").read_bytes())["category_id"]
    environment = tmp_path / "test_environments" / name
    Changes.from_json((task / "solution.json").read_bytes()).perform(environment)
    assert read_tree(environment).same_content(read_tree(tmp_path / "solved" / name))


def make_deep_folders(folder):
    descriptor = os.open(folder, os.O_RDONLY)
    for _ in range(30):
        os.mkdir("d" * 200, dir_fd=descriptor)
        descriptor, outer = os.open("d" * 200, os.O_RDONLY, dir_fd=descriptor), descriptor
        os.close(outer)
    os.close(descriptor)


LEFTOVERS = {
    "bytes that are not text": lambda answer: answer.write_bytes(b"\xff\xfe\x00"),
    "a null byte": lambda answer: answer.write_bytes(b"a,\x00\n"),
    "an open quote": lambda answer: answer.write_bytes(b'a,"b\n'),
    "deep nesting": lambda answer: answer.write_bytes(b"[" * 200_000),
    "a huge number": lambda answer: answer.write_bytes(b"9" * 10_000),
    "a lone surrogate": lambda answer: answer.write_bytes(b'"\\ud800"'),
    "a huge file": lambda answer: answer.write_bytes(b"x" * 5_000_000),
    "a folder": lambda answer: answer.mkdir(),
    "a pipe": lambda answer: os.mkfifo(answer),
    "a link to itself": lambda answer: answer.symlink_to(answer),
    "an odd name": lambda answer: answer.with_name("\x1b[2J\né").touch(),
    "a very long path": lambda answer: make_deep_folders(answer.parent),
}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such files")
@pytest.mark.parametrize("leftover", LEFTOVERS)
@pytest.mark.parametrize("output", ["table", "summary"])
def test_a_verifier_explains_and_does_not_crash_on_leftovers(leftover, output, tmp_path):
    generator, spec, _, _ = built(REGISTRY["gradebased_score"], tmp_path / "env", 1, "easy")
    answer = tmp_path / "env" / spec["rules"][output]
    answer.unlink()
    LEFTOVERS[leftover](answer)
    verdict = in_process(generator.verify_src(spec))(tmp_path / "env")
    assert (verdict.passed, verdict.crashed) == (False, False)
    assert verdict.output.startswith("FAIL: ")
    assert verdict.output.rstrip("\n").isprintable()
