"""The declaration of `extract_function`."""

from typing import TYPE_CHECKING

from pydantic import Field

from g6.code.meta_programming.codes import EXTRACT_REFUSED
from g6.code.meta_programming.ops.briefs import PREVIEW
from g6.code.meta_programming.ops.module_params import ModuleParams
from g6.code.meta_programming.replies import Edited
from g6.core import Case, op

if TYPE_CHECKING:
    from g6.code.meta_programming.refactor.extract.plan import Request


class ExtractParams(ModuleParams):
    start_line: int = Field(ge=1, description="The first line to move, counting from 1.")
    end_line: int = Field(ge=1, description="The last line to move.")
    name: str = Field(description="The new function's name.")
    allow_await: bool = Field(
        default=False, description="Accept lines that await: the function is then `async`, and is awaited."
    )
    allow_return: bool = Field(
        default=False,
        description="Accept lines that always return, or end their function: the call is then returned.",
    )
    allow_jumps: bool = Field(
        default=False,
        description="Accept an early `return`, `break` or `continue`: the function reports it, and the "
        "call makes it.",
    )
    as_method: bool = Field(
        default=False, description="Make a method of the same class, called on `self` or `cls`."
    )

    def request(self) -> "Request":
        from g6.code.meta_programming.refactor.extract.plan import Request
        from g6.code.meta_programming.syntax.source import normalize

        return Request(
            normalize(self.name), self.allow_await, self.allow_return, self.as_method, self.allow_jumps
        )


class Extracted(Edited):
    params: list[str] = Field(description="The variables that the call passes, in order.")
    returns: list[str] = Field(description="The variables that the call assigns, in order.")


_MEAN = "def mean(values):\n    total = sum(values)\n    return total / len(values)\n"
_DRIFT = "def drift(xs):\n    last = 0\n    for x in xs:\n        print(x - last)\n        last = x\n"
_LAST_SET = "def pick(ok):\n    if ok:\n        value = 1\n    return value\n"


@op(
    effect="read",
    **PREVIEW,
    maturity="stable",
    job="extract a function",
    job_args="path, start_line, end_line, name",
    keywords="refactor split break up long function method move pull out lines statements block helper",
    example={"source": _MEAN, "start_line": 2, "end_line": 2, "name": "add_up"},
    cases=[
        Case(
            args={"source": _MEAN, "start_line": 2, "end_line": 2, "name": "add_up"},
            expect={
                "edited": "def add_up(values):\n    total = sum(values)\n    return total\n\n\n"
                + _MEAN.replace("sum(", "add_up(")
            },
        ),
        Case(
            args={"source": _DRIFT, "start_line": 4, "end_line": 5, "name": "report"},
            expect={"params": ["last", "x"], "returns": ["last"]},
        ),
        Case(
            args={"source": _DRIFT, "start_line": 3, "end_line": 4, "name": "report"}, refuses=EXTRACT_REFUSED
        ),
        Case(
            args={"source": _LAST_SET, "start_line": 2, "end_line": 3, "name": "choose"},
            refuses=EXTRACT_REFUSED,
        ),
    ],
)
def extract_function(params: ExtractParams) -> Extracted:
    """Move whole statements of a Python function into a new function, called where they were."""
    from g6.code.meta_programming.checks.extract.extraction import EXTRACT_CHECKS
    from g6.code.meta_programming.ops.module import load_module
    from g6.code.meta_programming.refactor.extract.steps import extract

    module = load_module(params)
    request = params.request()
    done = extract(module.source, params.start_line, params.end_line, request)
    return Extracted(
        edited=done.edited,
        changes=done.changes,
        checks=EXTRACT_CHECKS,
        left_alone=done.left_alone,
        params=done.plan.params,
        returns=done.plan.returns,
        **module.preview(done.edited, f"Extract `{request.name}`"),
    )
