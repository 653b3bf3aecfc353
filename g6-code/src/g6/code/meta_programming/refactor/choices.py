"""The caller's choices for uncertain uses."""

from collections.abc import Iterable, Mapping

from g6.code.meta_programming.ops.project_params import Choice
from g6.code.meta_programming.semantics.search.uses import Use
from g6.core import Refusal, codes
from g6.core.suggest import did_you_mean


def use_id(use: Use) -> str:
    line, column = use.module.host.source.position(use.span.start)
    return f"{use.module.path}:{line}:{column}"


def choices_for(uses: Iterable[Use], given: Choice | Mapping[str, Choice] | None) -> dict[str, Choice | None]:
    """The choice for each use, by id. The most specific key wins."""
    by_key = {"*": given} if isinstance(given, str) else given or {}
    keys = {use_id(use): (use_id(use), use_id(use).rpartition(":")[0], use.module.path, "*") for use in uses}
    known = {"*", *(key for options in keys.values() for key in options)}
    if strangers := sorted(by_key.keys() - known):
        raise Refusal(
            codes.INPUT_VALIDATION,
            f"`uncertain` names `{strangers[0]}`, which is not an uncertain use."
            f"{did_you_mean(strangers[0], known)}",
            next="If the files have changed, call again without `uncertain` for the current ids.",
        )
    return {
        name: next((by_key[key] for key in options if key in by_key), None) for name, options in keys.items()
    }
