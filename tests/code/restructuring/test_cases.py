"""Each file in `cases/` is a small project and one edit of it; the expectations are model-labelled.

A case starts with TOML: `op`, its arguments, and optionally `refuses` (the `reason`, then words of the
refusal) or `holds` (words of a doubt that must stop the op until the case's `uncertain`, if any, is given).
Then come the files, each under `--- path`, and those that change, each under `+++ path` or `xxx path`
if it goes. `main.py` must print the same afterwards, and `later.py`, which G6 does not see, must run.
"""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.projects import apply, ask, code_of, output_of, read_project, write_project

CASES = sorted(Path(__file__).with_name("cases").rglob("*.txt"))


def load(case):
    header, *parts = re.split(r"^(---|\+\+\+|xxx) (.*)\n", case.read_text(encoding="utf-8"), flags=re.M)
    sections = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    before = {path: text for mark, path, text in sections if mark == "---"}
    after = before | {path: text for mark, path, text in sections if mark == "+++"}
    gone = {path for mark, path, _ in sections if mark == "xxx"}
    return tomllib.loads(header), before, {path: text for path, text in after.items() if path not in gone}


def edit(root, args):
    """The reply, or None if the case ends with its doubt."""
    op, holds = args.pop("op"), args.pop("holds", None)
    if holds:
        held = ask(op, root, **{**args, "uncertain": None})
        assert code_of(held) == "G6_E_SYNTAX_UNCERTAIN_USES", held["warning_card"]
        assert any(holds in doubt["reason"] for doubt in held["uncertain"]), held["uncertain"]
    return None if holds and "uncertain" not in args else ask(op, root, **args)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_the_edit_is_exactly_the_one_shown(case, tmp_path):
    args, before, after = load(case)
    later, refuses = before.pop("later.py", None), args.pop("refuses", None)
    after.pop("later.py", None)
    root = write_project(tmp_path, before)
    printed = output_of(root) if "main.py" in before and not refuses else None

    reply = edit(root, args)

    assert read_project(root) == before
    if reply is None:
        return
    if refuses:
        reason, *words = refuses
        assert reply.get("reason") == reason, reply["warning_card"]
        assert all(each in " ".join(reply["warning_card"].values()) for each in words), reply["warning_card"]
        return
    apply(reply)
    assert read_project(root) == after
    assert printed is None or output_of(root) == printed
    if later:
        subprocess.run([sys.executable, "-B", "-S", "-c", later], cwd=root, check=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_files_saved_on_windows_get_the_same_edit(case, tmp_path):
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    args, before, after = load(case)
    before.pop("later.py", None)
    refuses = args.pop("refuses", [None])
    reply = edit(write_project(tmp_path, {path: saved(text) for path, text in before.items()}), args)
    if reply is None:
        return
    assert reply.get("reason") == refuses[0], reply["warning_card"]
    if not refuses[0]:
        apply(reply)
        for path, text in read_project(tmp_path).items():
            assert text == saved(after[path]) or path not in before
            assert text.lstrip("\ufeff").replace("\r\n", "\n") == after[path]
