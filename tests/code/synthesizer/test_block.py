import sys

import pytest

from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock, Artefact, Backend, CheckResult
from g6.core import Call, Policy, get_registry
from g6.core.testing import check_block
from support.mcp_session import mcp_session

NAME = "adapt_library_synthesizer"
EXAMPLES = [{"function": "f", "expected": 1}]
FILES = {"implementation.py": "def f(): return 1"}


def test_the_block_conforms():
    check_block(get_registry().component(NAME))


def test_every_op_but_the_two_that_read_is_sensitive_and_a_dry_run_by_default(tmp_path):
    block = get_registry().component(NAME)
    sensitive = {name: op for name, op in block.ops.items() if op.sensitive}
    assert block.ops.keys() - sensitive.keys() == {"backend_capabilities", "read_paper"}
    call = Call(Policy(trusted=False, allowed=frozenset({NAME}), given_roots=(tmp_path,)))
    assert [block.invoke(name, op.example, call).code for name, op in sensitive.items()] == [
        "G6_E_DRY_RUN"
    ] * 6
    assert not any(tmp_path.iterdir())


def test_a_plan_can_learn_of_every_unmet_precondition_without_running(tmp_path, monkeypatch):
    def unmet(op, args, *unknown):
        readiness = (
            get_registry()
            .op(NAME, op)
            .unmet(args | {"dry_run": False}, Call(Policy.owner([tmp_path])), unknown)
        )
        return [each.refusal.code for each in readiness.unmet]

    (tmp_path / "old").touch()
    monkeypatch.setitem(sys.modules, "pdfminer", None)
    assert unmet("build", {}, "spec") == ["G6_E_SYNTH_NO_ORACLE", "G6_E_LLM_NOT_CONFIGURED"]
    assert unmet("write_files", {"destination": str(tmp_path)}, "files") == ["G6_E_DESTINATION_NOT_EMPTY"]
    assert unmet("write_files", {"destination": str(tmp_path.parent / "x")}, "files") == [
        "G6_E_PATH_OUTSIDE_ROOTS"
    ]
    assert unmet("fetch_paper", {"url": "https://jmlr.org/a.pdf"}) == ["G6_E_CODE_CHECKER_NOT_INSTALLED"]
    assert unmet("fetch_paper", {"url": "https://arxiv.org/pdf/1412.6980.pdf"}) == []


def test_over_mcp_only_allowed_ops_run_and_a_missing_model_is_refused():
    allowed = {"G6_MCP_SENSITIVE": f"{NAME}.run_checks,{NAME}.extract_spec"}
    with mcp_session(env=allowed) as session:
        checked = session.invoke(NAME, "run_checks", {"files": FILES, "examples": EXAMPLES, "dry_run": False})
        no_model = session.invoke(NAME, "extract_spec", {"paper_text": "Add.", "dry_run": False})
        denied = session.invoke(NAME, "write_files", {"files": FILES, "destination": "x"})
    assert checked["passed"]
    assert no_model["warning_card"]["code"] == "G6_E_LLM_NOT_CONFIGURED"
    assert denied["warning_card"]["code"] == "G6_E_SENSITIVE_COMPONENT_DENIED"


class Canned(Backend):
    kind = "canned"
    summary = "Yields the results that it was made with."
    source_files = ("a.txt",)
    checks = ("lint", "examples")

    def __init__(self, *results):
        self.results = results
        self.given = None

    def build(self, job):
        return Artefact({"a.txt": job.ask("Write text.")})

    def check(self, artefact, oracle, call):
        self.given = artefact.files
        yield from (CheckResult(name, passed, "Because.") for name, passed in self.results)


def check_with(backend, **args):
    request = {
        "kind": "canned",
        "files": {"a.txt": "", "test_a.txt": ""},
        "examples": EXAMPLES,
        "dry_run": False,
    }
    return AdaptLibrarySynthesizerBlock(backends=[backend]).invoke("run_checks", request | args)


@pytest.mark.parametrize(
    ("results", "statuses"),
    [
        ([("lint", True), ("examples", True)], ["passed", "passed"]),
        ([("lint", False), ("examples", True)], ["failed", "not_run"]),
        ([("lint", True)], ["passed", "failed"]),
        ([], ["failed", "not_run"]),
    ],
)
def test_any_backend_gets_the_same_accounting_and_only_its_source_files(results, statuses):
    backend = Canned(*results)
    result = check_with(backend)
    assert [check["status"] for check in result.fields["checks"]] == statuses
    assert result.ok == (statuses == ["passed", "passed"])
    assert backend.given == {"a.txt": ""}


@pytest.mark.parametrize(
    "args",
    [
        {"mutate": True},
        {"imports": ["numpy"]},
        {"reference": {"a.txt": ""}},
        {"examples": [{"run": "f()", "expected": 1}]},
        {"examples": [{"function": "f", "expected": [b"bytes"]}]},
    ],
)
def test_what_a_backend_cannot_do_is_refused_and_not_skipped(args):
    assert check_with(Canned(), **args).code == "G6_E_SYNTH_UNSUPPORTED"


def test_capabilities_list_installed_and_given_backends():
    reply = AdaptLibrarySynthesizerBlock(backends=[Canned()]).invoke("backend_capabilities").unwrap()
    assert {"python_module", "canned"} <= set(reply["kinds"])
    assert reply["limits"]["pdf_pages"] == 500
