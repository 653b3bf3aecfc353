"""Each file in `cases/` is a small project and one edit of it; the expectations are model-labelled.

A case starts with TOML: the op's arguments, and optionally `op`, `refuses` (words of the refusal),
`listed` (kinds that `left_alone` must have), `warnings` (how many uncertain entries have nothing to
rewrite), `contract` (one of them is a contract with the outside), `breaks` (the program is not expected
to survive) and `python` (the oldest version).
In `exposure/` no library counts as installed, but for those in a case's own `env/`.
Then come the files, each under `--- path`, or `--- path -> new path`. In them:

    «old»       must be renamed           «a→b»   must change from a to b
    ⟦old⟧, ⟦a→b⟧  is uncertain: it stops the op, and is renamed when the caller chooses that

Everything else must stay as it is, and a `main.py` must print the same afterwards.
"""

import random
import re
import sys
import tomllib
from pathlib import Path

import pytest

from g6.code.meta_programming.semantics.search import installed
from support.projects import apply, ask, code_of, output_of, read_project, write_project
from support.respelling import with_aliases, with_comments

CASES = sorted(Path(__file__).with_name("cases").rglob("*.txt"))
MARK = re.compile("[«⟦](.*?)(?:→(.*?))?[»⟧]", re.DOTALL)


def before(text):
    return MARK.sub(lambda mark: mark[1], text)


def after(text, new):
    return MARK.sub(lambda mark: new if mark[2] is None else mark[2], text)


def uncertain_places(files):
    for heading, text in files.items():
        for mark in re.finditer("⟦", text):
            lines = before(text[: mark.start()]).split("\n")
            yield f"{heading}:{len(lines)}:{len(lines[-1])}"


@pytest.fixture(autouse=True)
def no_installed_libraries(monkeypatch, case):
    if case.parent.name == "exposure":
        monkeypatch.setattr(installed, "find_spec", lambda _: None)


def read_case(case):
    header, *parts = re.split(r"^--- (.*)\n", case.read_text(encoding="utf-8"), flags=re.MULTILINE)
    args, files = tomllib.loads(header), dict(zip(parts[::2], parts[1::2], strict=True))
    if sys.version_info < tuple(args.pop("python", ())):
        pytest.skip("needs a newer grammar")
    return args, files


every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")


@every_case
def test_the_edit_is_exactly_the_marked_one(case, tmp_path):
    args, files = read_case(case)
    is_contract = args.pop("contract", False)
    op, refuses, listed = args.pop("op", "rename_symbol"), args.pop("refuses", None), args.pop("listed", [])
    warnings, runs = args.pop("warnings", 0), not args.pop("breaks", False) and "main.py" in files
    old_files = {heading.partition(" -> ")[0]: before(text) for heading, text in files.items()}
    old_files.pop("(new)", None)
    root = write_project(tmp_path, old_files)
    printed = output_of(root) if runs else None

    reply = ask(op, root, **args)

    assert read_project(root) == old_files
    if refuses:
        assert code_of(reply) == "G6_E_SYNTAX_RENAME_REFUSED"
        assert refuses in reply["warning_card"]["message"]
        return
    doubts = reply.get("uncertain", [])
    assert {use["id"] for use in doubts if use["editable"]} == set(uncertain_places(files)), reply[
        "warning_card"
    ]
    assert sum(not use["editable"] for use in doubts) == warnings, doubts
    assert any(use["cause"] == "contract" for use in doubts) == is_contract
    if doubts:
        assert code_of(reply) == "G6_E_SYNTAX_UNCERTAIN_USES"
        assert "edit_id" not in reply
        reply = ask(op, root, **args, uncertain="rename")
    apply(reply)
    assert set(listed) <= {entry["kind"] for entry in reply["left_alone"]}
    new_name = args["new"].rpartition(".")[2]
    assert read_project(root) == {h.rpartition(" -> ")[2]: after(text, new_name) for h, text in files.items()}
    assert not runs or output_of(root) == printed


def verdict(op, root, args):
    reply = ask(op, root, **args, limit=1000)
    doubts = sorted(
        (use["path"], use["line"], use["cause"], use["editable"]) for use in reply.get("uncertain", [])
    )
    return code_of(reply), doubts, reply.get("counts", {}).get("changes")


@every_case
def test_comments_and_aliases_change_no_verdict(case, tmp_path):
    header, marked = read_case(case)
    op = header.get("op", "rename_symbol")
    args = {
        key: header[key] for key in header.keys() & {"path", "old", "new", "line", "column", "rename_strings"}
    }
    files = {
        heading.partition(" -> ")[0]: before(text) for heading, text in marked.items() if heading[0] != "("
    }
    name = args.get("old", Path(args["path"]).stem).rpartition(".")[2]
    rng, kept = random.Random(case.stem), {name, args["new"]}
    respelled = {
        path: with_comments(text if "column" in args else with_aliases(text, kept, files), name, rng)
        for path, text in files.items()
        if path.endswith(".py")
    }

    plain = verdict(op, write_project(tmp_path / "plain" / "root", files), args)

    assert verdict(op, write_project(tmp_path / "respelled" / "root", files | respelled), args) == plain
