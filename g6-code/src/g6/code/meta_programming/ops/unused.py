"""Lists a project's unused definitions, a page at a time."""

from g6.code.meta_programming.ops.listing import Page
from g6.code.meta_programming.ops.project_replies import Unparsed, UnusedName, UnusedNames
from g6.code.meta_programming.ops.restructuring_params import UnusedParams
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.unused import Names
from g6.code.meta_programming.workspace.opening import open_snapshot
from g6.code.meta_programming.workspace.progress import report_progress
from g6.core import Call, Refusal, codes


def list_unused(params: UnusedParams, call: Call) -> UnusedNames:
    lists: dict[str, list[UnusedName]] = {"unused": [], "exposed": [], "public": []}
    with open_snapshot(params.root, call) as project:
        within = project.relative(params.path or ".")
        paths = {path for path in project.python if not within or f"{path}/".startswith(f"{within}/")}
        if not paths:
            raise Refusal(
                codes.FILE_UNREADABLE,
                f"{params.path or params.root} holds none of the project's Python files.",
            )
        names, inference = Names(project), Inference(project)
        candidates = [each for each in names.without_uses() if each.module.path in paths]
        for done, each in enumerate(candidates):
            report_progress(done, len(candidates), f"Checking {each.name}")
            standing, why = names.standing(inference, each)
            found = UnusedName(
                path=each.module.path, line=each.statement.lineno, name=each.name, kind=each.kind, why=why
            )
            lists[standing].append(found)
    page = Page(params.offset, params.limit)
    unparsed = [Unparsed(path=path, reason=reason) for path, reason in names.unread.items()]
    counts = {name: len(found) for name, found in lists.items()} | {"unparsed": len(unparsed)}
    end = params.offset + params.limit
    return UnusedNames(
        **{name: page.of(found) for name, found in lists.items()},
        unparsed=page.of(unparsed),
        counts=counts,
        next_offset=end if max(counts.values()) > end else None,
    )
