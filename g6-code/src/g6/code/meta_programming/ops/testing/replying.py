"""Adds what the tests say to a refactoring's reply."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from g6.code.meta_programming.evidence.codes import EDIT_BREAKS_TESTS, EDIT_TESTED, EDIT_UNTESTED
from g6.code.meta_programming.evidence.hearing import Hearing
from g6.code.meta_programming.evidence.vouching import Comparison
from g6.code.meta_programming.ops.testing.models import Evidence, Observation, TestEditParams
from g6.code.meta_programming.replies import Check
from g6.core import Refusal, Result, WarningCard

_TESTS_CHECK = Check(check="tests", catches="A test that passed before the edit, and now fails or is gone.")
_MOST_BROKEN = 10
_USUAL_LIMIT = 50


def reply(params: TestEditParams, preview: Result, hearing: Hearing, comparison: Comparison | None) -> Result:
    evidence = _evidence(hearing, comparison, params.args.get("limit", _USUAL_LIMIT))
    fields = {"op": params.op, "evidence": evidence.model_dump(mode="json"), **preview.fields}
    remarks = " ".join(_remarks(evidence))
    if not preview.ok:
        card = replace(preview.card, message=f"{preview.card.message} {remarks}".strip())
        return replace(preview, card=card, fields=fields)
    if evidence.broken:
        first = evidence.broken[0]
        raise Refusal(
            EDIT_BREAKS_TESTS,
            f"Tests that passed before the edit and don't now: {evidence.counts['differing']}. "
            f"`{first.name}`:\n{first.message}",
            "Nothing was written. If a choice caused this, make another in `uncertain`."
            if "root" in params.args
            else "Nothing was written. This edits one file; `rename_symbol` (`--project`) follows imports.",
            {name: value for name, value in fields.items() if name != "edit_id"},
        )
    counts = evidence.counts
    if evidence.verdict == "vouched":
        fields["checks"] = [*fields["checks"], _TESTS_CHECK.model_dump(mode="json")]
        changed = counts["lines_run"] + counts["lines_not_run"]
        lines = f"{counts['lines_run']} of {changed} changed lines" if changed else "the edited modules"
        rerun = f"Affected tests that pass as before: {counts['passed_after']}."
        code, said = EDIT_TESTED, f"{rerun} They ran {lines}."
    else:
        lack = "No test reaches the edit" if evidence.verdict == "not_reached" else "No test ran"
        code, said = (
            EDIT_UNTESTED,
            f"{lack}, so it has passed only its structural checks. That is not a pass.",
        )
    advice = (
        "Nothing was written. Read `lines_not_run` and `left_alone`, then pass `edit_id` to `apply_edit`."
    )
    return replace(preview, card=WarningCard(code, f"{said} {remarks}".strip(), advice), fields=fields)


def _evidence(hearing: Hearing, comparison: Comparison | None, limit: int) -> Evidence:
    before = hearing.recording()
    after = comparison or Comparison([], [], [], False, {}, {}, [])
    said = [
        Observation(id=id_, choice=one.choice, grounds=one.grounds, seen=one.seen)
        for (id_, _), one in hearing.testimony.items()
    ]
    lists: dict[str, list[Any]] = {
        "settled": [one for one in said if one.choice],
        "unsettled": [one for one in said if not one.choice],
        "flaky": [] if after.broken else after.differing,
        "computed_reads": sorted(hearing.computed_reads),
    }
    counts = {
        "passed_before": len(before.passed),
        "failed_before": len(before.failed),
        "blocked_by_sandbox": len(before.blocked),
        "skipped": len(before.tests) - len(before.passed) - len(before.failed),
        "passed_after": len(after.passed),
        "differing": len(after.differing),
        "lines_run": sum(map(len, after.lines_run.values())),
        "lines_not_run": sum(map(len, after.lines_not_run.values())),
    }
    return Evidence(
        verdict="broken"
        if after.broken
        else "no_tests"
        if not before.passed
        else "not_run"
        if comparison is None
        else "vouched"
        if after.is_reached
        else "not_reached",
        broken=after.broken[:_MOST_BROKEN],
        lines_not_run=after.lines_not_run,
        lines_run=after.lines_run,
        unmeasured_files=after.unmeasured_files,
        **{name: items[:limit] for name, items in lists.items()},
        counts=counts | {name: len(items) for name, items in lists.items()},
        reused_first_run=not hearing.has_recorded,
        python=str(hearing.bed.python),
        isolation=before.isolation,
    )


def _remarks(evidence: Evidence) -> Iterator[str]:
    counts = evidence.counts
    if evidence.verdict == "no_tests":
        yield "The project has no test that passes."
    if counts["settled"]:
        yield f"Places settled by observation, which is weaker than proof: {counts['settled']}."
    if evidence.computed_reads:
        yield f"The tests read it by a computed name at {evidence.computed_reads[0]}."
    if counts["failed_before"]:
        blocked = counts["blocked_by_sandbox"]
        of_which = f", of which {blocked} could not run in the sandbox" if blocked else ""
        yield f"Tests that failed before the edit, and show nothing: {counts['failed_before']}{of_which}."
    if counts["flaky"]:
        yield f"Flaky tests, which show nothing: {counts['flaky']}."
    if evidence.isolation.level != "os":
        yield "The tests ran outside the OS sandbox."
