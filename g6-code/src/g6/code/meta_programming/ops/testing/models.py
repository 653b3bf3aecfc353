"""The parameters and the reply of `test_edit`."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from g6.code.meta_programming.replies import Check
from g6.core import Output, Params, PathParam
from g6.core.sandbox import Isolation
from g6.core.sandbox.suites import Verdict

_Text = Annotated[str, Field(pattern=r"^[^\x00]*[^\x00\s][^\x00]*$", max_length=4096)]


class TestEditParams(Params):
    __test__ = False

    op: _Text = Field(description="A refactoring of this block, such as `rename_symbol`.")
    args: dict[str, Any] = Field(description="Its arguments.")
    root: PathParam | None = Field(None, description="The project's folder, if `args` has no `root`.")
    tests: list[_Text] = Field(
        [],
        max_length=10_000,
        description="Files, folders or node ids, relative to the root. By default, all.",
    )
    all_tests: bool = Field(
        False, description="After the edit, also run the tests that it should not affect."
    )
    python: _Text | None = Field(
        None, description="An environment or its interpreter. By default the project's own, or else G6's."
    )
    command: _Text | None = Field(
        None,
        description="Runs the tests, as `python manage.py test` does; it may start with `NAME=value`, and no "
        "shell reads it. By default pytest, `manage.py test` or unittest.",
    )
    sandbox: bool = Field(True, description="Only the person who runs G6 can turn it off.")
    timeout_seconds: float = Field(1800, gt=0, le=86_400, description="The time for all runs together.")
    memory_mb: int = Field(8192, ge=128, le=1_048_576, description="The memory that a run may use.")


class Observation(Output):
    """What the tests say of one uncertain place."""

    id: str
    choice: Literal["rename", "skip"] | None
    grounds: Literal["observed", "same_variable", "own_test", "mixed", "no_evidence"] = Field(
        description="`observed` at the place itself; at the `same_variable` or fixture; "
        "`own_test`: it lies in a test that passes with the place left as it is; "
        "`mixed`: the name was put to other uses too."
    )
    seen: list[str] = Field(description="Some of the classes and functions that the name was applied to.")


class Evidence(Output):
    verdict: Literal["vouched", "not_reached", "no_tests", "broken", "not_run"] = Field(
        description="Only `vouched` is a pass. `not_run`: no edit was tested, as some uses are uncertain."
    )
    broken: list[Verdict] = Field(description="Tests that pass without the edit and not with it.")
    lines_not_run: dict[str, list[int]] = Field(
        description="Changed lines that no passing test ran, by file."
    )
    lines_run: dict[str, list[int]] = Field(
        description="The other changed lines, as numbered after the edit."
    )
    unmeasured_files: list[str] = Field(
        description="Edited files that are not modules, so have no lines run."
    )
    computed_reads: list[str] = Field(
        description="Lines at which the tests read the symbol by a computed name."
    )
    flaky: list[str] = Field(
        description="Tests whose outcome varied whatever the edit. They vouch for nothing."
    )
    unsettled: list[Observation]
    settled: list[Observation] = Field(
        description="Places settled by observation, which is weaker than proof."
    )
    counts: dict[str, int] = Field(
        description="Tests: `passed_before`, `failed_before`, of which `blocked_by_sandbox`, `skipped`, "
        "`passed_after` and `differing`. Also the full length of each list, "
        "which holds at most the refactoring's `limit`."
    )
    reused_first_run: bool
    python: str
    isolation: Isolation


class TestedEdit(Output):
    """The refactoring's own reply, with what the tests say."""

    __test__ = False
    model_config = ConfigDict(extra="allow")

    op: str
    evidence: Evidence
    edit_id: str = Field(description="For `apply_edit`.")
    diff: str
    checks: list[Check]
