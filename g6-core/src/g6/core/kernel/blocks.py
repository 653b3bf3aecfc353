"""Components, and blocks: the components that have ops. Every call of an op passes through here."""

import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from g6.core.kernel import codes, ledger
from g6.core.kernel.calls import Call
from g6.core.kernel.cards import WarningCard
from g6.core.kernel.contracts import ParamContract
from g6.core.kernel.models import Output
from g6.core.kernel.ops import Op
from g6.core.kernel.preconditions import enforce
from g6.core.kernel.results import G6Error, Refusal, Result, reply_fields
from g6.core.kernel.suggest import did_you_mean


def checked_name(name: str) -> str:
    """A name goes into tool names, folder names and G6_MCP_SENSITIVE, so it is kept plain."""
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ValueError(f"A name is letters, digits, `_` and `-`, not {name!r}.")
    return name


class Component:
    """Something that is listed, found and described. `guide` is Markdown, or the path of some."""

    def __init__(self, name: str, summary: str, *, guide: str | Path = "", keywords: str = "") -> None:
        self.name = checked_name(name)
        self.summary = summary
        self.keywords = keywords
        self._ops: dict[str, Op] = {}
        self._guide = guide

    @property
    def ops(self) -> Mapping[str, Op]:
        return self._ops

    @property
    def known_ops(self) -> Mapping[str, Op]:
        """What listings show. A block that must start a process to learn its `ops` overrides both."""
        return self.ops

    @property
    def guide(self) -> str:
        text = self._guide.read_text(encoding="utf-8") if isinstance(self._guide, Path) else self._guide
        return text or f"# {self.name}\n\n{self.summary}\n"

    def op(self, name: str) -> Op:
        """The op of that name. Raises `Refusal`."""
        raise Refusal(
            codes.NO_BLOCK,
            f"`{self.name}` has no ops to invoke.",
            f"Describe `{self.name}` to see how to use it.",
        )


class BlockInput(BaseModel):
    """An op's name with its arguments, which are validated when the block runs it."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    op: str

    def __init__(self, /, op: str, **params: Any) -> None:
        super().__init__(op=op, **params)


class Block(Component):
    def __init__(
        self, name: str, summary: str, *, ops: Iterable[Op], guide: str | Path = "", keywords: str = ""
    ) -> None:
        super().__init__(name, summary, guide=guide, keywords=keywords)
        declared = list(ops)
        self._ops = {op.name: op for op in declared}
        if len(self._ops) < len(declared):
            raise ValueError(f"Block `{name}` has two ops of one name.")
        self._contracts: dict[str, tuple[Op, ParamContract]] = {}

    def op(self, name: str) -> Op:
        if name not in self.ops:
            raise Refusal(
                codes.UNKNOWN_OP,
                f"`{self.name}` has no op `{name}`.{did_you_mean(name, self.ops)}",
                f"Its ops are: {', '.join(self.ops)}.",
            )
        return self.ops[name]

    def contract(self, op: str) -> ParamContract | None:
        """The op's contract; None if there is no such op, or it is listed by name alone."""
        declared = self.ops.get(op)
        if declared is None or declared.parameters is None:
            return None
        # A block that stands for a server gets new ops when the server's tools change.
        if op not in self._contracts or self._contracts[op][0] is not declared:
            contract = ParamContract(
                self.name,
                op,
                declared.parameters,
                declared.output_schema,
                declared.effect,
                declared.sensitive,
                declared.cost,
                declared.example,
            )
            self._contracts[op] = (declared, contract)
        return self._contracts[op][1]

    def infer(self, input: BlockInput, call: Call | None = None) -> Result:
        return self.invoke(input.op, input.model_extra, call)

    def invoke(self, op: str, args: Mapping[str, Any] | None = None, call: Call | None = None) -> Result:
        """Permits, validates and runs one op. Whatever goes wrong comes back as a refusal."""
        return answer(lambda: self._run_and_record(self.op(op), {} if args is None else args, call or Call()))

    def undo(self, op: str, args: Mapping[str, Any], reply: Mapping[str, Any], call: Call) -> Result:
        """Takes back a finished call by the op's inverse. It needs the permission that the op needs."""

        def run() -> Result:
            declared = self.op(op)
            if declared.inverse is None:
                raise Refusal(codes.NO_INVERSE, f"`{self.name}.{op}` declares no inverse.")
            declared.inverse(self._permitted_params(declared, args, call), reply, call)
            return Result("qualified-draft", WarningCard(codes.UNDONE, codes.UNDONE.meaning))

        return answer(run)

    def _run_and_record(self, op: Op, args: Mapping[str, Any], call: Call) -> Result:
        started = time.perf_counter()
        result = answer(lambda: self._run(op, args, call))
        if call.recorded:
            seconds = time.perf_counter() - started
            # A plugin's `checks_run` may raise, and the ledger must never fail a call.
            try:
                checks = op.checks_run(result.fields) if op.checks_run else ()
                subject = result.fields.get(op.subject) if op.subject else None
                ledger.record_call(self._name_in_ledger(op), result.code, result.ok, seconds, checks, subject)
            except Exception:
                pass
        return result

    def _name_in_ledger(self, op: Op) -> str:
        return f"{self.name}.{op.name}"

    def _permitted_params(self, op: Op, args: Mapping[str, Any], call: Call) -> Any:
        if not call.policy.permits(self.name, op):
            raise Refusal(
                codes.SENSITIVE_DENIED,
                f"`{self.name}.{op.name}` is sensitive, and the person who runs G6 has not allowed it.",
                f"They can name `{self.name}.{op.name}` in "
                "G6_MCP_SENSITIVE or `g6 trust add`; a request can't.",
            )
        return call.policy.confine_all(op.parameters.parse(args)) if op.parameters else args

    def _run(self, op: Op, args: Mapping[str, Any], call: Call) -> Result:
        params = self._permitted_params(op, args, call)
        for precondition in op.preconditions:
            enforce(precondition, {**dict(params), "call": call, "self": op.block})
        call.check_cancelled()
        return _as_result(op, op.handler(params, call) if op.takes_call else op.handler(params))


def answer(run: Callable[[], Result]) -> Result:
    """What `run` returns, or its failure as a refusal."""
    try:
        return run()
    except G6Error as refusal:
        return Result.refused(refusal)
    except OSError as error:
        return Result.refused(Refusal(codes.FILE_SYSTEM_ERROR, f"{error}."))
    except (Exception, SystemExit) as error:
        return crashed(error)


def crashed(error: BaseException) -> Result:
    from g6.core.kernel.keys import load_settings

    message = f"The op raised {type(error).__name__}"
    # Any text may be in an unexpected error, so it is shown only if keys can be taken out of it.
    with suppress(Refusal):
        message += f": {load_settings().redact(str(error))}"
    return Result.refused(Refusal(codes.OP_CRASHED, message))


def _as_result(op: Op, returned: object) -> Result:
    if isinstance(returned, Result):
        return returned
    if not isinstance(returned, BaseModel | Mapping) or (op.outputs and not isinstance(returned, op.outputs)):
        raise TypeError(f"`{op.name}` returned {type(returned).__name__}, which it does not declare")
    if isinstance(returned, Output):
        return Result.of(returned)
    return Result("qualified-draft", WarningCard(codes.DRAFT, codes.DRAFT.meaning), reply_fields(returned))
