"""Runs a refactoring with the tests as a settler, and then has them vouch for its edit."""

import shlex
import shutil
from pathlib import Path

from g6.code.meta_programming.edits.previews import find_preview
from g6.code.meta_programming.evidence.codes import EDIT_BREAKS_TESTS, EDIT_TESTS_DID_NOT_RUN
from g6.code.meta_programming.evidence.hearing import Hearing
from g6.code.meta_programming.evidence.testbed import Testbed
from g6.code.meta_programming.evidence.vouching import compare
from g6.code.meta_programming.ops.project import root_is_a_folder
from g6.code.meta_programming.ops.project_codes import UNCERTAIN_USES
from g6.code.meta_programming.ops.testing.models import TestEditParams
from g6.code.meta_programming.ops.testing.replying import reply
from g6.code.meta_programming.refactor.settling import SettlingCall
from g6.core import Block, Call, Refusal, Result, codes
from g6.core.sandbox.project_tests import choose_python, is_in_project, normal_node_id
from g6.core.suggest import did_you_mean


def run_tested(block: Block, params: TestEditParams, call: Call) -> Result:
    refactorings = [name for name, op in block.ops.items() if op.effect == "read" and op.subject == "edit_id"]
    if params.op not in refactorings:
        raise Refusal(
            codes.INPUT_VALIDATION,
            f"`{params.op}` is not a refactoring.{did_you_mean(params.op, refactorings)}",
            f"`op` is one of: {', '.join(refactorings)}.",
        )
    hearing = Hearing(_testbed(params, call))
    settling = SettlingCall(**vars(call), settle=hearing.settle)

    def refactor() -> Result:
        while True:
            hearing.begin()
            result = block.invoke(params.op, params.args, settling)
            if not hearing.record_missing(anyway=result.ok):
                return result

    preview = refactor()
    if not preview.ok:
        was_heard = preview.code == UNCERTAIN_USES and hearing.testimony
        return reply(params, preview, hearing, None) if was_heard else preview
    edit = find_preview(preview.fields["edit_id"]) if preview.fields["edit_id"] else None
    if edit is None or not edit.root.is_relative_to(hearing.bed.root):
        raise Refusal(codes.INPUT_VALIDATION, f"Only an edit of files in {hearing.bed.root} can be tested.")
    own_tests = {name for said in hearing.testimony.values() for name in said.own_tests}
    comparison = compare(
        hearing.bed, hearing.recording(), edit, all_tests=params.all_tests, including=own_tests
    )
    if hearing.withdraw(comparison.differing):
        preview = refactor()
    elif comparison.broken:
        call.record_outcome(EDIT_BREAKS_TESTS, subject=edit.id, op=f"{block.name}.{params.op}")
    return reply(params, preview, hearing, comparison)


def _testbed(params: TestEditParams, call: Call) -> Testbed:
    given = params.args.get("root", params.root)
    if not isinstance(given, str | Path) or "\0" in str(given):
        raise Refusal(
            codes.INPUT_VALIDATION, "The project's folder is needed, as `root` in `args` or beside it."
        )
    root = call.policy.confine(Path(given))
    if params.root not in (None, root):
        raise Refusal(codes.INPUT_VALIDATION, "`root` and the `root` in `args` differ; give one of them.")
    root_is_a_folder(root)
    tests = sorted({normal_node_id(root, node_id) for node_id in params.tests})
    if missing := [node_id for node_id in tests if not is_in_project(root, node_id)]:
        message = f"{root} has no `{missing[0]}`."
        raise Refusal(
            EDIT_TESTS_DID_NOT_RUN, message, "Each of `tests` starts with a path relative to the root."
        )
    try:
        command = shlex.split(params.command or "")
    except ValueError as error:
        raise Refusal(codes.INPUT_VALIDATION, f"`command` can't be split into words: {error}.") from None
    python = choose_python(
        root, _given_python(root, params.python, call), call.policy, EDIT_TESTS_DID_NOT_RUN
    )
    return Testbed(
        root, python, call, tests, command, params.sandbox, params.timeout_seconds, params.memory_mb
    )


def _given_python(root: Path, given: str | None, call: Call) -> Path | None:
    """A path from the root, or for the owner a program's name, such as `python3.12`."""
    if given and call.policy.trusted and not (root / given).exists():
        given = shutil.which(given) or given
    return root / given if given else None
