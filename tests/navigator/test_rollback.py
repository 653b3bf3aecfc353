import json

import pytest

from g6.code.meta_programming.edits import previews
from g6.core import Call, Policy, get_registry
from g6.navigator import check_plan, run_plan, run_script
from g6.navigator.running.runner import registry_executor
from support.depot import cleared, ref, step

pytestmark = pytest.mark.usefixtures("depot")

SOURCE = "def add(a, b):\n    return a + b\n"
SCRIPT = """\
import adapt_library_synthesizer as files, depot, meta_programming as code
preview = code.rename(path="m.py", old="add", new="plus")
depot.look(item="tea")
code.apply_edit(edit_id=preview["edit_id"], dry_run=False)
files.write_files(files={"pkg/a.py": preview["edited"]}, destination="out/new", dry_run=False)
depot.look(item="nothing")
"""
STEPS = [
    {"component": "meta_programming", "op": "rename", "args": {"path": "m.py", "old": "add", "new": "plus"}},
    step("look", item="tea"),
    {
        "component": "meta_programming",
        "op": "apply_edit",
        "args": {"edit_id": ref(0, "edit_id"), "dry_run": False},
    },
    {
        "component": "adapt_library_synthesizer",
        "op": "write_files",
        "args": {"files": {"pkg/a.py": ref(0, "edited")}, "destination": "out/new", "dry_run": False},
    },
    step("look", item="nothing"),
]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "root" / "m.py").write_text(SOURCE)
    return tmp_path / "root"


@pytest.fixture(params=["steps", "script"])
def run(request, root, tmp_path):
    """Runs the same plan, in either form, for an untrusted caller. `before(op, args)` precedes each call."""
    allowed = frozenset({"meta_programming.apply_edit", "adapt_library_synthesizer.write_files"})
    call = Call(Policy(trusted=False, allowed=allowed, given_roots=(root,)))

    def run(last="nothing", before=lambda op, args: None, **options):
        def executor(component, op, args):
            before(op, args)
            return registry_executor(call)(component, op, args)

        options |= {"authority": cleared, "call": call, "journal": tmp_path / "run.jsonl"}
        if request.param == "script":
            return run_script(SCRIPT.replace("nothing", last), executor, **options)
        return run_plan(json.loads(json.dumps(STEPS).replace("nothing", last)), executor, **options)

    return run


def tree(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_text() for path in root.rglob("*")}


def undone(result):
    return [(undo.run.op, undo.undone) for undo in result.rollback]


def test_a_failure_is_undone_in_reverse_and_the_mended_plan_starts_afresh(run, root):
    result = run(rollback=True)
    assert result.warning_card["code"] == "G6_E_NAV_STEP_FAILED" and result.report.cannot_undo == ()
    assert undone(result) == [("write_files", True), ("apply_edit", True)]
    assert tree(root) == {"m.py": SOURCE}

    mended = run(last="rice", rollback=True)
    assert mended.rollback is None and not any(made.resumed for made in mended.runs)
    assert tree(root)["m.py"] == tree(root)["out/new/pkg/a.py"] == SOURCE.replace("add", "plus")


def test_steps_of_an_earlier_run_are_undone_too_and_an_empty_destination_stays(run, root):
    (root / "out" / "new").mkdir(parents=True)
    assert run().rollback is None and "plus" in tree(root)["m.py"]
    assert undone(run(rollback=True)) == [("write_files", True), ("apply_edit", True)]
    assert tree(root) == {"m.py": SOURCE, "out": False, "out/new": False}


def test_a_file_that_has_changed_since_is_kept_and_named(run, root):
    def meddle(op, args):
        if args.get("item") == "nothing":
            (root / "out/new/pkg/a.py").write_text("mine")

    result = run(before=meddle, rollback=True)
    assert undone(result) == [("write_files", False), ("apply_edit", True)]
    assert "a.py has changed" in result.to_dict()["not_undone"][0]["why"]
    assert (tree(root)["m.py"], tree(root)["out/new/pkg/a.py"]) == (SOURCE, "mine")


@pytest.mark.parametrize("later", [SOURCE, SOURCE + "x = 1\n"], ids=["unchanged", "changed"])
def test_a_resumed_plan_applies_the_edit_that_it_previewed_and_no_other(run, root, later):
    def stop(op, args):
        if op == "look":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(before=stop)
    previews._previews.clear()
    (root / "m.py").write_text(later)
    result = run(last="rice")
    assert tree(root)["m.py"] == (SOURCE.replace("add", "plus") if later == SOURCE else later)
    assert ("its input has changed" in result.warning_card["message"]) == (later != SOURCE)


def test_every_op_that_previews_an_edit_says_so():
    for op in get_registry().component("meta_programming").ops.values():
        if not op.acts and "edit_id" in op.output_schema().get("properties", ()):
            assert op.subject == "edit_id", op.name


def test_what_cannot_be_undone_is_listed_before_and_after_and_never_repeated(tmp_path):
    plan = [step("shout"), step("pack", destination="dry"), step("look", item="nothing")]
    options = {"authority": cleared, "allow": ["depot"]}
    assert check_plan(plan, **options).cannot_undo == (0,)
    for resumed in (False, True):
        result = run_plan(plan, get_registry().invoke, journal=tmp_path / "j", rollback=True, **options)
        assert result.to_dict()["not_undone"] == [
            {"step": 0, "op": "depot.shout", "why": "Its op declares no inverse."}
        ]
        assert result.runs[0].resumed == resumed and "1 could not be undone" in result.warning_card["message"]


def test_an_inverse_needs_the_permission_that_its_op_needs(root):
    block = get_registry().component("adapt_library_synthesizer")
    args = {"files": {"m.py": SOURCE}, "destination": str(root), "dry_run": False}
    refused = block.undo("write_files", args, {"destination": str(root)}, Call(Policy.mcp([root])))
    assert refused.code == "G6_E_SENSITIVE_COMPONENT_DENIED" and tree(root) == {"m.py": SOURCE}
