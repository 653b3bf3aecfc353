"""One way in which a name can be read, and the doubts that follow from it."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from g6.code.meta_programming.semantics.exposure.spellings import Spellings
from g6.code.meta_programming.semantics.forms import EXACT, Forms
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.libraries.facts import LibraryFact
from g6.code.meta_programming.semantics.search.uses import Findings, Use, place
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.workspace.modules import Module


@dataclass(frozen=True)
class Exposure:
    module: Module
    node: ast.AST
    how: str
    """A clause: "`Book` is a Django model"."""
    forms: Forms = EXACT
    contract: str = ""
    """What the name may be to the outside: "a database column"."""
    holds: bool = False
    """Whether it is a doubt even with no contract and no spelling, as a registry's key may be computed."""
    fact: LibraryFact | None = None

    def as_use(self, name: str) -> Use:
        """A doubt, or else a note."""
        is_class = isinstance(self.node, ast.ClassDef)
        span = self.module.identifier(self.node) if is_class else self.module.extent(self.node)
        use = Use(self.module, span, "exposure", self.node, "warning")
        if self.contract:
            return use.doubted(
                f"{self.how}: `{name}` may be {self.contract}.", cause="contract", group="contracts"
            )
        return use.doubted(f"{self.how}, so the name `{name}` may be looked up.") if self.holds else use


def add_exposures(
    inference: Inference,
    findings: Findings,
    name: str,
    exposures: Iterable[Exposure],
    cleared: Sequence[Use] = (),
    as_attribute: bool = False,
) -> None:
    """Adds each exposure, and each spelling that is not yet a use or `cleared` as another symbol's."""
    exposures = sorted(exposures, key=lambda exposure: not exposure.contract)
    if not exposures:
        return
    # One contract at a few places says as much as at a hundred.
    shown = {exposure.contract or exposure.node: exposure for exposure in reversed(exposures)}
    for use in (exposure.as_use(name) for exposure in shown.values()):
        (findings.uses if use.doubt else findings.remarks).append(use)
    first = exposures[0]
    forms = reduce(or_, (exposure.forms for exposure in exposures))
    spelled = Spellings(inference, name, forms, bool(first.contract), as_attribute).everywhere()
    add_spellings(findings, spelled, f"{first.how} ({place(first.module, first.node)})", cleared)


def add_spellings(findings: Findings, spelled: Iterable[Use], how: str, cleared: Sequence[Use] = ()) -> None:
    taken: dict[str, list[Span]] = defaultdict(list)
    for use in sorted([*findings.uses, *cleared], key=lambda use: use.span):
        if use.is_editable:
            taken[use.module.path].append(use.span)
    for use in spelled:
        spans = taken[use.module.path]
        index = bisect_left(spans, use.span)
        if any(
            start < use.span.end and use.span.start < end
            for start, end in spans[max(index - 1, 0) : index + 1]
        ):
            continue
        spans.insert(index, use.span)
        doubt = use.doubt and replace(use.doubt, reason=f"{use.doubt.reason} {how}.")
        findings.uses.append(replace(use, doubt=doubt))
