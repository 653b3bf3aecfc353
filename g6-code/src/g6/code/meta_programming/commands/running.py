"""Calls the block for a command, and writes a preview when asked."""

import gc
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from g6.code.meta_programming.block import MetaProgrammingBlock
from g6.code.meta_programming.commands import display
from g6.code.meta_programming.commands.testing import as_tested
from g6.core import Policy, Refusal, Result
from g6.core.terminal import finish, progress_call


def invoke(op: str, args: dict[str, Any]) -> Result:
    from g6.code.meta_programming.syntax.source import fewer_collections

    with fewer_collections(), progress_call(op) as call:
        result = MetaProgrammingBlock().invoke(op, args, call)
        # The process is about to end, and collecting the syntax trees would be a quarter of its time.
        gc.freeze()
    return result


def preview_or_write(op: str, args: dict[str, Any], write: bool, as_json: bool) -> NoReturn:
    if write:
        _recover(args.get("root") or args["path"], as_json)
    result = invoke(*as_tested(op, args))
    if not result.ok and not as_json:
        display.show_evidence(result.to_dict())
        display.show_undecided(result.to_dict())
    if result.ok and write:
        applied = invoke("apply_edit", {"edit_id": result.fields["edit_id"], "dry_run": False})
        tested = {"tests_said": result.card.to_dict()} if "evidence" in result.fields else {}
        result = (
            replace(applied, fields={**result.fields, **tested, "written": True}) if applied.ok else applied
        )
    finish(result, as_json, display.show_edit)


def _recover(place: Path, as_json: bool) -> None:
    """An edit that was cut off must be rolled back before its files are read for the next one."""
    from g6.code.meta_programming.edits.applying import recover

    try:
        for note in recover(place.resolve(), Policy.owner()):
            display.note(note, "yellow")
    except Refusal as refusal:
        finish(Result.refused(refusal), as_json, display.show_edit)
