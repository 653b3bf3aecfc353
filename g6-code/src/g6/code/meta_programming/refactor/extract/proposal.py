"""An extraction as one step of a project's edit."""

from g6.code.meta_programming.checks.extract.extraction import EXTRACT_CHECKS
from g6.code.meta_programming.refactor.extract.plan import Request
from g6.code.meta_programming.refactor.extract.steps import extract
from g6.code.meta_programming.refactor.proposal import Changes, Proposal, Rewrite
from g6.code.meta_programming.syntax.text_edits import edits_between
from g6.code.meta_programming.workspace.snapshot import Snapshot


def propose_extraction(
    project: Snapshot, path: str, start_line: int, end_line: int, request: Request
) -> Proposal:
    module = project.require_module(path)
    text = extract(module.source, start_line, end_line, request).edited
    rewrite = Rewrite(module, edits_between(module.source.text, text), module.source.edited(text))
    changes = Changes([rewrite], EXTRACT_CHECKS, imported_names=(request.name,))
    subject = f"lines {start_line} to {end_line} of {module.path}"
    return Proposal(
        subject, f"Extract `{request.name}`", request.name, [], [], [], lambda _: changes, is_complete=True
    )
