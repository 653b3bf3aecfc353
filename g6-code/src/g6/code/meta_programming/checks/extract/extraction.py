"""Runs every check on one extraction."""

from types import CodeType

from g6.code.meta_programming.checks.extract.carried_values import lost_value
from g6.code.meta_programming.checks.extract.compiled_names import find_code, name_difference
from g6.code.meta_programming.checks.extract.inlining import Claim, Mismatch, inline
from g6.code.meta_programming.checks.extract.reported_jumps import with_jumps_made
from g6.code.meta_programming.checks.failure import COMMENTS_UNCHANGED, PARSES, failed_check
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.syntax.source import NotPython, Source

EXTRACT_CHECKS = [
    PARSES,
    Check(
        check="tree_is_the_extract",
        catches="any change to the tree but the move: with the function inlined again, it is the original",
    ),
    COMMENTS_UNCHANGED,
    Check(
        check="names_resolve_alike",
        catches="a local that became a global, or a private name that changed, as the compiler resolves them",
    ),
    Check(
        check="values_are_carried",
        catches="a value that crosses the new call in the original's bytecode, but is not passed or returned",
    ),
]


def check_extract(before: Source, old_module: CodeType, edited: str, claim: Claim) -> None:
    """Refuses unless `edited` passes all of `EXTRACT_CHECKS`. `old_module` is `before`, compiled."""
    try:
        after = before.edited(edited)
        new_module = after.compile()
    except NotPython as error:
        raise failed_check(before, PARSES.check, f"{error.reason} on line {error.line}") from None
    try:
        found = inline(
            before.tree, with_jumps_made(after.tree, claim) if claim.reports_jumps else after.tree, claim
        )
    except Mismatch as mismatch:
        raise failed_check(before, "tree_is_the_extract", str(mismatch)) from None
    if sorted(before.comments) != sorted(after.comments):
        raise failed_check(before, COMMENTS_UNCHANGED.check, "a comment changed")
    old_host = find_code(old_module, found.old_host)
    new_parts = [find_code(new_module, found.new_host), find_code(new_module, found.function)]
    if old_host is None:
        return  # The compiler dropped the host as dead code, so there is nothing to compare.
    if difference := name_difference(old_host, [part for part in new_parts if part]):
        raise failed_check(before, "names_resolve_alike", difference)
    if lost := lost_value(old_host, claim.lines, found.params, found.returns):
        raise failed_check(before, "values_are_carried", lost)
