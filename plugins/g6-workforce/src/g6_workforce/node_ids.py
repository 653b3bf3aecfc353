"""pytest node ids: read as people type them, and matched with what ran."""

from pathlib import Path

from g6.core.sandbox.project_tests import file_of, is_in_project
from g6.core.sandbox.suites import Suite, Verdict
from g6.core.suggest import did_you_mean

_SUGGESTIONS = 10  # Each one is compared with every test.


def selectors(name: str) -> list[str]:
    """Every id that selects the test `name`: itself, and its function, classes, file and folders."""
    file, _, inner = name.partition("::")
    parts = [file, *inner.partition("[")[0].split("::")]
    nested = ["::".join(parts[:depth]) for depth in range(len(parts), 0, -1)]
    return [name, *nested, *map(str, Path(file).parents)]


def account_for(requested: list[str], suite: Suite, repo: Path) -> list[Verdict]:
    """The suite's verdicts, and one for each requested id that selected no test."""
    by_name = {verdict.name: verdict for verdict in suite.verdicts}
    answered = {selector for name in by_name for selector in selectors(name)}
    deselected = {selector for name in suite.deselected for selector in selectors(name)}
    verdicts = []
    replaced = set()
    for node_id in requested:
        if node_id in answered:
            continue
        # A file that failed to import, or was skipped whole, answers for every test asked of it.
        holders = (by_name[name] for name in selectors(node_id) if name in by_name and "::" not in name)
        if whole := next(holders, None):
            verdicts.append(whole.model_copy(update={"name": node_id}))
            replaced.add(whole.name)
            continue
        if not is_in_project(repo, node_id):
            message = f"The repository has no `{file_of(node_id)}`."
        elif suite.problem:
            message = "The run ended before it."
        elif node_id in deselected:
            message = "The repository's pytest settings deselect it."
        else:
            known = [*by_name, *suite.deselected] if len(verdicts) < _SUGGESTIONS else []
            message = f"pytest found no such test.{did_you_mean(node_id, known)}"
        verdicts.append(Verdict(name=node_id, outcome="not_run", message=message))
    replaced -= {*requested}
    return [verdict for verdict in suite.verdicts if verdict.name not in replaced] + verdicts
