"""Harbor's own loader reads the export. No container engine is at hand, so scripts run in a folder."""

import re
import shutil
import subprocess
import tarfile

from harbor.models.task.task import Task as HarborTask

from support.agents import write_task
from support.stacks import GENERATORS
from synth import generate_tasks
from synth.generators import REGISTRY
from synth.rl import find_tasks


def export(g6, root, out):
    done = g6("synth", "export", "--format", "harbor", "--dir", root, "--out", out)
    assert done.returncode == 0, done.stderr
    return [HarborTask(folder) for folder in sorted(out.iterdir())]


def test_harbor_loads_a_task_of_every_service(g6, benchmark, tmp_path):
    loaded = {each.config.metadata["service"]: each for each in export(g6, benchmark, tmp_path)}
    assert loaded.keys() == GENERATORS.keys()
    for task in find_tasks(benchmark):
        theirs = loaded[task.service]
        assert HarborTask.is_valid_dir(theirs.task_dir)
        assert theirs.instruction.startswith(task.prompt)
        assert [server.transport for server in theirs.config.environment.mcp_servers] == ["stdio"]
        assert (theirs.config.agent.user, theirs.paths.solve_path.is_file()) == ("agent", True)
        context = theirs.paths.environment_dir
        for source in re.findall(r"^COPY (\S+)", (context / "Dockerfile").read_text(), re.MULTILINE):
            assert (context / source).exists()
        assert not [*context.rglob("solution*"), *context.rglob("verify.py")]


def test_names_that_harbor_would_refuse_or_confuse_are_made_fit(g6, tmp_path):
    for category, suite in [('café "x"', "standard"), ("twin", "standard"), ("twin", "easy")]:
        write_task(tmp_path, category, suite=suite)
    names = [each.name for each in export(g6, tmp_path, tmp_path / "out")]
    assert names == ["g6/caf-x-__copy", "g6/twin__copy", "g6/twin__copy.2"]


def test_each_filesystem_generator_gives_0_untouched_and_1_solved(g6, tmp_path):
    keys = [key for key, generator in REGISTRY.items() if generator.service == "filesystem"]
    generate_tasks(tmp_path, n=len(keys), seed=4, types=keys, use_llm=False)
    tasks = {task.name: task for task in find_tasks(tmp_path)}
    for exported in export(g6, tmp_path, tmp_path / "out"):
        box = tmp_path / "boxes" / exported.short_name
        shutil.copytree(exported.paths.tests_dir, box / "tests")
        (box / "logs" / "verifier").mkdir(parents=True)
        with tarfile.open(exported.paths.environment_dir / "workspace.tar") as archive:
            archive.extractall(box / "workspace", filter="data")
        assert listing(box / "workspace") == listing(tasks[exported.short_name].environment)

        rewards = []
        for script in (exported.paths.test_path, exported.paths.solve_path, exported.paths.test_path):
            text = re.sub(r"(^cd |DIR=|^echo .*> )/", rf"\1{box}/", script.read_text(), flags=re.MULTILINE)
            subprocess.run(["bash"], input=text.encode(), check=True, capture_output=True)
            rewards.append((box / "logs" / "verifier" / "reward.txt").read_text().strip())
        assert rewards == ["0", "0", "1"], exported.name


def listing(folder):
    return {
        path.relative_to(folder): path.is_file() and (path.read_bytes(), int(path.stat().st_mtime))
        for path in folder.rglob("*")
    }
