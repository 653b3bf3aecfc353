"""`python -m synth.generate`, `g6 synth generate` and the block."""

import json
import os
import subprocess
import sys
import tarfile

import pytest

from g6.core import Call, Policy, Refusal, get_registry
from g6.core.testing import check_block
from synth import SynthBlock, SynthInput, generate_tasks
from synth.generators import REGISTRY, filesystem
from synth.services.filesystem.running import in_subprocess
from synth.tree import read_tree


def test_thirteen_tasks_are_one_of_each_in_mcpmarks_layout(tmp_path):
    command = [sys.executable, "-m", "synth.generate", "--n", "13", "--no-llm", "--solutions", "solved"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["solved", "tasks", "test_environments"]

    tasks = sorted(tmp_path.glob("tasks/filesystem/standard/*/*"))
    assert [task.parent.name for task in tasks] == sorted(f"synth_{key}_01" for key in list(REGISTRY)[:13])
    for task in tasks:
        meta = json.loads((task / "meta.json").read_bytes())
        assert (meta["category_id"], meta["task_id"], meta["mcp"]) == (
            task.parent.name,
            task.name,
            ["filesystem"],
        )
        assert meta["synth"]["content"] == {"source": "offline", "model": None, "fallback": None}
    verify = in_subprocess(tasks[0] / "verify.py")
    assert verify(tmp_path / "solved" / tasks[0].parent.name).passed
    assert not verify(tmp_path / "test_environments" / tasks[0].parent.name).passed


def test_the_same_seed_gives_the_same_bytes_anywhere(g6, tmp_path):
    count = 2 * len(filesystem.REGISTRY)
    arguments = ["synth", "generate", "--no-llm", "--n", count, "--seed", 7, "--difficulty", "hard"]
    odd = {
        "PYTHONHASHSEED": 1,
        "TZ": "Asia/Kathmandu",
        "LC_ALL": "C",
        "PYTHONUTF8": 0,
        "PYTHONCOERCECLOCALE": 0,
    }
    assert g6(*arguments, "--out", tmp_path / "one", env={"PYTHONHASHSEED": 2, "TZ": "UTC"}).returncode == 0
    assert g6(*arguments, "--out", tmp_path / "two", "--jobs", 2, env=odd).returncode == 0
    assert read_tree(tmp_path / "one").same_content(read_tree(tmp_path / "two"))


def test_another_seed_gives_another_task(tmp_path):
    for seed in (1, -1):
        generate_tasks(tmp_path / str(seed), n=1, seed=seed)
    assert (
        read_tree(tmp_path / "1/test_environments").files
        != read_tree(tmp_path / "-1/test_environments").files
    )


def test_types_are_taken_in_turn_as_people_type_them(g6, tmp_path):
    done = g6(
        "synth",
        "generate",
        "--no-llm",
        "--n",
        3,
        "--types",
        " Uppercase, music_report,",
        "--json",
        cwd=tmp_path,
    )
    names = [task.split("/")[3] for task in json.loads(done.stdout)["tasks"]]
    assert names == ["synth_uppercase_01", "synth_music_report_01", "synth_uppercase_02"]


def test_listing_writes_nothing(g6, tmp_path):
    done = g6("synth", "generate", "--list", cwd=tmp_path)
    assert all(key in done.stdout for key in REGISTRY)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--types", "music_reprot"], "Did you mean `music_report`?"),
        (["--types", ","], "`types`"),
        (["--n", "0"], "--n"),
        (["--shard-size", "5", "--solutions", "solved"], "solution.json"),
    ],
)
def test_a_wrong_call_is_explained_and_writes_nothing(g6, tmp_path, flags, said):
    done = g6("synth", "generate", "--no-llm", *flags, cwd=tmp_path)
    assert done.returncode == 2
    assert said in done.stderr
    assert not any(tmp_path.iterdir())


def test_shards_unpack_to_a_plain_run_and_share_its_numbering(tmp_path):
    types = ["uppercase", "size_classification"]
    generate_tasks(tmp_path / "plain", n=7, types=types)
    generate_tasks(tmp_path / "packed", n=4, types=types, shard_size=3)
    generate_tasks(tmp_path / "packed", n=3, types=types, shard_size=3)
    shards = sorted((tmp_path / "packed/shards").iterdir())
    assert [shard.name for shard in shards] == [f"shard-00000{number}.tar.gz" for number in (1, 2, 3)]
    for shard in shards:
        with tarfile.open(shard) as archive:
            archive.extractall(tmp_path / "unpacked", filter="data")
    assert read_tree(tmp_path / "unpacked").same_content(read_tree(tmp_path / "plain"))

    shards[0].write_bytes(b"damaged")
    with pytest.raises(Refusal, match="shard-000001"):
        generate_tasks(tmp_path / "packed", n=1)


def test_the_block_conforms_and_is_registered(tmp_path):
    check_block(get_registry().component("synth"))
    assert SynthBlock().infer(SynthInput(op="generate", out=str(tmp_path), n=1)).unwrap()["written"] == 1


@pytest.mark.skipif(os.name == "nt", reason="Making a link takes a privilege")
def test_an_mcp_client_needs_leave_and_stays_under_the_roots(tmp_path):
    root, outside = tmp_path / "root", tmp_path / "outside"
    (root / "linked").mkdir(parents=True)
    outside.mkdir()
    (root / "linked/tasks").symlink_to(outside)

    def code(out, allowed):
        call = Call(Policy(trusted=False, allowed=frozenset(allowed), given_roots=(root,)))
        return SynthBlock().invoke("generate", {"out": str(out), "n": 1}, call).code

    assert code(root, []) == "G6_E_SENSITIVE_COMPONENT_DENIED"
    assert code(outside, ["synth"]) == code(root / "linked", ["synth"]) == "G6_E_PATH_OUTSIDE_ROOTS"
    assert not any(outside.iterdir())
    assert code(root, ["synth"]) == "G6_E_SYNTH_GENERATED"


def test_each_op_has_a_brief_reply(g6, tmp_path):
    def brief(op, **args):
        return json.loads(
            g6("invoke", "synth", op, "--brief", "--args", json.dumps(args), cwd=tmp_path).stdout
        )

    assert all(op.brief for op in SynthBlock().known_ops.values())
    listed = brief("list_generators")["generators"]
    assert listed["filesystem"]["uppercase"] == REGISTRY["uppercase"].summary()
    assert sum(map(len, listed.values())) == len(REGISTRY)
    made = brief("generate", out="set", n=1)
    assert made["written"] == 1 and "tasks" not in made
