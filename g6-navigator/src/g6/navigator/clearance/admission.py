"""The one path by which a call gets into a plan, whether it is a JSON step or a line of a script."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from g6.core import EFFECTS, Call, Effect, Policy, Refusal
from g6.core.codes import INPUT_VALIDATION, SENSITIVE_DENIED
from g6.core.planning import Trust
from g6.core.suggest import did_you_mean
from g6.navigator import codes
from g6.navigator.catalog import Catalog, Contracts, Target
from g6.navigator.clearance.arguments import Arguments
from g6.navigator.clearance.authority import Authority, class_of, finding_for
from g6.navigator.clearance.readiness import Context, Forecast
from g6.navigator.clearance.reading import reading_in_force
from g6.navigator.report import Issue, StepCheck

_IN_SEQUENCE = Context()


@dataclass(frozen=True)
class Terms:
    """What a plan is checked against, as `check_plan` describes."""

    contracts: Contracts | None
    authority: Authority | None
    max_effect: Effect | None
    allow: Iterable[str]
    call: Call | None


@dataclass(frozen=True)
class _Admission:
    """What holds for every call of one op. Its issues have no place yet."""

    target: Target | None
    authority: str | None
    issues: tuple[Issue, ...]


class Clearance:
    """Judges the calls of one plan. Making it raises `Refusal` if the terms are wrong."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        if terms.max_effect is not None and terms.max_effect not in EFFECTS:
            hint = did_you_mean(str(terms.max_effect), EFFECTS)
            raise Refusal(INPUT_VALIDATION, f"`max_effect` must be one of {', '.join(EFFECTS)}.{hint}")
        self._reading = reading_in_force() if terms.authority is None else terms.authority
        if not callable(self._reading) and not isinstance(self._reading, Mapping):
            raise Refusal(INPUT_VALIDATION, "`authority` must be a reading, `(component, op) -> class`.")
        self.catalog = Catalog(terms.contracts)
        policy = terms.call.policy if terms.call else Policy.owner()
        entries = [terms.allow] if isinstance(terms.allow, str) else terms.allow or ()
        allowed = frozenset(name.strip() for entry in entries for name in entry.split(","))
        # Not even the owner's plan runs a sensitive op unless the owner has named it.
        self._allowance = Policy(trusted=False, allowed=allowed | policy.allowed)
        self._for_owner = policy.trusted
        self._trust = Trust.load() if policy.trusted or policy.honours_trust else Trust({})
        self._forecast = Forecast(terms.call) if terms.call else None
        self._admissions: dict[tuple[str, str], _Admission] = {}

    def admit(self, component: str, op: str, arguments: Arguments) -> Target | None:
        """The op, if it exists. Notes in `arguments` what permission, authority or `max_effect` object to."""
        key = (component, op)
        if key not in self._admissions:
            try:
                self._admissions[key] = self._admission(self.catalog.target(component, op))
            except Refusal as refusal:
                field = "op" if refusal.code == codes.UNKNOWN_OP else "component"
                self._admissions[key] = _Admission(None, None, (Issue.of(None, refusal, field),))
        for issue in self._admissions[key].issues:
            arguments.note(issue.code, issue.message, issue.field)
        return self._admissions[key].target

    def forecast(self, target: Target, arguments: Arguments, context: Context = _IN_SEQUENCE) -> None:
        """Tries the op's preconditions, if the terms have a call to try them under."""
        if self._forecast:
            self._forecast.check(target, arguments, context)

    def finish(self) -> None:
        """Settles the preconditions of calls whose order is not the order written."""
        if self._forecast:
            self._forecast.finish()

    def summary(
        self, component: str | None, op: str | None, target: Target | None, arguments: Arguments
    ) -> StepCheck:
        if target is None:
            return StepCheck(
                arguments.step, component, op, issues=tuple(arguments.issues), line=arguments.line
            )
        dry_run = bool(arguments.dry_run(target))
        return StepCheck(
            arguments.step,
            component,
            op,
            exists=True,
            effect=target.effect,
            authority=self._admissions[target.component, target.op].authority,
            contract_sha256=target.sha256,
            dry_run=dry_run,
            issues=tuple(arguments.issues),
            unproved=tuple(arguments.unproved),
            undoable=dry_run or not target.acts or target.has_inverse,
            line=arguments.line,
        )

    def _admission(self, target: Target) -> _Admission:
        refusals: list[tuple[str, str]] = []
        if target.sensitive and not self._is_allowed(target):
            refusals.append((SENSITIVE_DENIED, self._how_to_allow(target)))
        held = class_of(target, self._reading)
        if finding := finding_for(target, held):
            refusals.append((finding.code, finding.message))
        budget = self._terms.max_effect
        if budget and target.effect not in EFFECTS[: EFFECTS.index(budget) + 1]:
            has = f"has the side effect `{target.effect}`" if target.effect else "declares no side effect"
            refusals.append(
                (codes.EFFECT_OVER_BUDGET, f"`{target.name}` {has}, and `max_effect` is `{budget}`.")
            )
        return _Admission(target, held, tuple(Issue(None, code, message, "op") for code, message in refusals))

    def _is_allowed(self, target: Target) -> bool:
        is_trusted = target.declared is not None and self._trust.covers(target.component, target.declared)
        return is_trusted or self._allowance.allows(target.component, target.op)

    def _how_to_allow(self, target: Target) -> str:
        name = target.name
        if self._trust.names(target.component, target.op):
            return (
                f"`{name}` has changed since it was trusted. The person can look at it, and trust it again."
            )
        if self._for_owner:
            return f"`{name}` is sensitive. Allow it with `--allow {name}`, or `allow=[{name!r}]` in Python."
        return (
            f"`{name}` is sensitive. The person who runs G6 can add it to G6_MCP_SENSITIVE; a request can't."
        )


def refusal_for(error: Exception) -> Refusal:
    """A check never raises, whatever a Python caller passes as the plan or its terms."""
    if isinstance(error, Refusal):
        return error
    return Refusal(INPUT_VALIDATION, f"The plan or its settings can't be read: {explained(error)}")


def explained(error: BaseException) -> str:
    # An exception's own `__str__` can raise too, so only text that it holds is shown.
    details = [detail for detail in error.args if type(detail) is str]
    return ": ".join([type(error).__name__, *details])
