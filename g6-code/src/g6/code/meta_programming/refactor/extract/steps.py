"""One extraction from start to finish."""

from dataclasses import dataclass

from g6.code.meta_programming.checks.extract.extraction import check_extract
from g6.code.meta_programming.checks.extract.hints import check_only_hints_added
from g6.code.meta_programming.checks.extract.inlining import Claim
from g6.code.meta_programming.refactor.extract.analysis import analyze_flow
from g6.code.meta_programming.refactor.extract.annotating import annotate
from g6.code.meta_programming.refactor.extract.checker_hints import checker_hints
from g6.code.meta_programming.refactor.extract.conventions import conventions_of
from g6.code.meta_programming.refactor.extract.frames import frame_uses
from g6.code.meta_programming.refactor.extract.notes import left_alone
from g6.code.meta_programming.refactor.extract.plan import Plan, Request
from g6.code.meta_programming.refactor.extract.selection import select
from g6.code.meta_programming.refactor.extract.text import write_edits
from g6.code.meta_programming.refactor.extract.validation import validate
from g6.code.meta_programming.replies import Change, LeftAlone
from g6.code.meta_programming.syntax.scopes import analyze_scopes
from g6.code.meta_programming.syntax.source import Source, within_limits
from g6.code.meta_programming.syntax.text_edits import apply_edits, describe_edits, with_insertions


@dataclass(frozen=True)
class Extraction:
    plan: Plan
    edited: str
    changes: list[Change]
    left_alone: list[LeftAlone]


def extract(source: Source, start_line: int, end_line: int, request: Request) -> Extraction:
    # Compiling first means that the analysis meets only valid programs.
    compiled = source.compile()
    with within_limits(source.name):
        selection = select(source, start_line, end_line)
        scopes = analyze_scopes(source)
        conventions = conventions_of(source)
        frame = frame_uses(selection.host, scopes, conventions)
        flow = analyze_flow(selection, scopes, frame, conventions)
        plan = validate(request, selection, scopes, frame, conventions, flow)
        annotations = annotate(source, plan, scopes)
        function, call = write_edits(source, plan, annotations)
        lines, function_line = range(start_line, end_line + 1), source.position(function.start)[0]
        claim = Claim(request.name, lines, function_line, reports_jumps=plan.jumps is not None)
        edits = [function, call]
        edited = apply_edits(source.text, edits)
        check_extract(source, compiled, edited, claim)
        if annotations:
            plain = source.edited(edited)
            hints = [*checker_hints(plain, plan, annotations), *annotations.typing.imports(plain)]
            edits = with_insertions(edits, hints)
            edited = apply_edits(source.text, edits)
            check_only_hints_added(plain, source.edited(edited))
    notes = list(left_alone(plan, flow, scopes))
    return Extraction(plan, edited, describe_edits(source, edits), notes)
