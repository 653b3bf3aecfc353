"""The `run_tests` op."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from g6.core import Call, Case, Output, Params, PathParam, Refusal, WarningCard, op
from g6.core.codes import SENSITIVE_DENIED
from g6.core.sandbox import (
    Isolation,
    Limits,
    Run,
    available_isolation,
    sandbox_is_available,
)
from g6.core.sandbox.project_tests import (
    SuiteRequest,
    choose_python,
    file_of,
    is_in_project,
    normal_node_id,
    run_suite,
)
from g6.core.sandbox.suites import Verdict, read_suite, tally
from g6_workforce import codes
from g6_workforce.node_ids import account_for

_OUTPUT_CHARS = 4000

NodeId = Annotated[str, Field(pattern=r"^[^\x00]*[^\x00\s][^\x00]*$", max_length=4000)]


class RunTestsParams(Params):
    repo: PathParam = Field(description="The repository's folder.")
    tests: list[NodeId] = Field(
        min_length=1,
        max_length=10_000,
        description="Node ids relative to `repo`, such as `tests/test_a.py::test_a`; or files or folders.",
    )
    venv: PathParam | None = Field(
        None, description="A virtual environment to run in. By default the repository's own, or else G6's."
    )
    timeout_seconds: float = Field(300, gt=0, le=3600, description="The time for all the tests together.")
    memory_mb: int = Field(2048, ge=128, le=16384, description="The memory that they may use.")


class TestsRun(Output):
    passed: bool = Field(description="Whether every id selected a test, one passed and none failed.")
    tests: list[Verdict] = Field(description="Each test by node id, with its failure text as `message`.")
    python: str = Field(description="The interpreter that ran them.")
    output: str = Field(description="The end of what pytest printed.")
    isolation: Isolation

    def card(self) -> WarningCard:
        return WarningCard(
            codes.TESTS_PASSED, f"{tally(self.tests)}. That shows only what these tests assert."
        )


def repo_is_usable(repo: Path, venv: Path | None, call: Call) -> None:
    if not repo.is_dir():
        raise Refusal(codes.REPO_UNUSABLE, f"{repo} is not a folder.")
    choose_python(repo, venv, call.policy, codes.REPO_UNUSABLE)


def confined_or_allowed(call: Call) -> None:
    """The op is declared `read`, and only the OS sandbox makes that true."""
    isolation = available_isolation()
    if isolation.level != "os" and not call.policy.allows("workforce", "run_tests"):
        raise Refusal(
            SENSITIVE_DENIED,
            f"This system has no whole OS sandbox, so a test {'; '.join(isolation.gaps)}.",
            "The person who runs G6 can add `workforce.run_tests` to G6_MCP_SENSITIVE; a request can't.",
        )


def _failures_first(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Tests that passed or were skipped are only counted, and pytest's output would repeat the failures."""
    if "tests" not in fields:
        return dict(fields)
    wrong = [test for test in fields["tests"] if test["outcome"] not in ("passed", "skipped", "xfailed")]
    counts = dict(Counter(test["outcome"] for test in fields["tests"]))
    brief = {"passed": fields["passed"], "counts": counts, "tests": wrong, "python": fields["python"]}
    has_failure_text = any(test["outcome"] in ("failed", "error") for test in wrong)
    return brief if fields["passed"] or has_failure_text else brief | {"output": fields["output"]}


_REPO = {
    "my-repo/prices.py": "def total(prices):\n    return sum(prices)\n",
    "my-repo/tests/test_a.py": (
        "from prices import total\n\n"
        "def test_a():\n    assert total([2, 3]) == 5\n\n"
        "def test_empty():\n    assert total([]) == 0\n"
    ),
    "my-repo/tests/test_b.py": "def test_b():\n    assert 2 + 2 == 5\n",
}
_EXAMPLE = {"repo": "my-repo", "tests": ["tests/test_a.py::test_a"]}


@op(
    effect="read",
    cost="medium",
    maturity="stable",
    keywords="pytest test suite repository project node id failing failure regression verify",
    example=_EXAMPLE,
    example_files=_REPO,
    cases=[
        Case(
            _EXAMPLE,
            expect={"passed": True, "tests": [{"name": "tests/test_a.py::test_a", "outcome": "passed"}]},
            files=_REPO,
        ),
        Case(
            {"repo": "my-repo", "tests": ["tests/test_a.py"]},
            expect={"passed": True, "tests": [{"outcome": "passed"}, {"outcome": "passed"}]},
            files=_REPO,
        ),
        Case(
            {"repo": "my-repo", "tests": ["tests/test_b.py::test_b"]},
            expect={"passed": False, "tests": [{"outcome": "failed"}]},
            refuses=codes.TESTS_FAILED,
            files=_REPO,
        ),
        Case(_EXAMPLE, refuses=codes.REPO_UNUSABLE),
    ],
    brief=_failures_first,
    preconditions=[sandbox_is_available, confined_or_allowed, repo_is_usable],
)
def run_tests(params: RunTestsParams, call: Call) -> TestsRun:
    """Run a repository's pytest tests, read-only and offline, and give each outcome and failure text."""
    python = choose_python(params.repo, params.venv, call.policy, codes.REPO_UNUSABLE)
    requested = list(dict.fromkeys(normal_node_id(params.repo, node_id) for node_id in params.tests))
    run = _run_pytest(params, python, requested, call)
    suite = read_suite(run)
    verdicts = account_for(requested, suite, params.repo)
    objection = _objection(verdicts, suite.problem)
    reply = TestsRun(
        passed=objection is None,
        tests=verdicts,
        python=str(python),
        output=(run.stdout + run.stderr)[-_OUTPUT_CHARS:],
        isolation=run.isolation,
    )
    if objection:
        raise Refusal(objection.code, objection.message, objection.next, reply)
    return reply


def _run_pytest(params: RunTestsParams, python: Path, requested: list[str], call: Call) -> Run:
    paths = dict.fromkeys(file_of(node_id) for node_id in requested if is_in_project(params.repo, node_id))
    if not paths:
        message = f"{params.repo} has no `{file_of(requested[0])}`."
        raise Refusal(codes.TESTS_DID_NOT_RUN, message, "Node ids start with a path relative to `repo`.")
    limits = Limits(seconds=params.timeout_seconds, memory_mb=params.memory_mb, processes=64, file_mb=512)
    return run_suite(SuiteRequest(params.repo, python, limits, paths=list(paths), only=requested), call)


def _objection(verdicts: list[Verdict], problem: str | None) -> WarningCard | None:
    """Why the run is not a pass."""
    if problem:
        return WarningCard(codes.TESTS_DID_NOT_RUN, problem)
    summary = tally(verdicts)
    if failures := [verdict for verdict in verdicts if verdict.outcome in ("failed", "error")]:
        denied = any("PermissionError" in verdict.message for verdict in failures)
        hint = "A PermissionError may be the sandbox's: no network, and no writing outside `tmp_path`."
        message = f"{summary}. The first failure is `{failures[0].name}`."
        return WarningCard(codes.TESTS_FAILED, message, hint if denied else None)
    for verdict in verdicts:
        if verdict.outcome == "not_run":
            return WarningCard(codes.TESTS_DID_NOT_RUN, f"{summary}. `{verdict.name}`: {verdict.message}")
    if not any(verdict.outcome == "passed" for verdict in verdicts):
        return WarningCard(codes.TESTS_DID_NOT_RUN, f"The tests showed nothing: {summary}.")
    return None
