"""The `rename` op."""

from pydantic import Field

from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.ops.briefs import PREVIEW
from g6.code.meta_programming.ops.module_params import ModuleParams
from g6.code.meta_programming.replies import Edited
from g6.core import Call, Case, WarningCard, op


class RenameParams(ModuleParams):
    old: str = Field(description="The name as it is now.")
    new: str = Field(description="The name to give it.")
    line: int | None = Field(
        default=None, ge=1, description="A line that binds or uses it, where several scopes bind `old`."
    )
    column: int | None = Field(
        default=None, ge=0, description="Its column on `line`, from 0, where that line binds `old` twice."
    )


class Renamed(Edited):
    warnings: list[str] = Field(description="The entries of `left_alone` that can change what the code does.")

    def card(self) -> WarningCard:
        card = super().card()
        return WarningCard(card.code, " ".join([card.message, *self.warnings[:3]]), card.next)


_TALLY = (
    "count = 10  # the module's count\n\n"
    "def tally(items, count=0):\n    return count + len(items)\n\n"
    "def report():\n    return dict(count=count)\n"
)


@op(
    effect="read",
    **PREVIEW,
    maturity="stable",
    keywords="refactor change name variable function class parameter identifier local safely python file",
    example={"source": _TALLY, "old": "count", "new": "limit", "line": 1},
    cases=[
        Case(
            {"source": "def f(old):\n    return old  # old\n", "old": "old", "new": "count"},
            expect={"edited": "def f(count):\n    return count  # old\n"},
        ),
        Case(
            {"path": "a.py", "old": "floor", "new": "down"},
            files={"a.py": "from math import floor\nprint(floor(2.5))\n"},
            expect={"edited": "from math import floor as down\nprint(down(2.5))\n"},
        ),
        Case({"source": _TALLY, "old": "count", "new": "limit"}, refuses=RENAME_REFUSED),
        Case({"source": "n = 1\nprint(n)\n", "old": "n", "new": "print"}, refuses=RENAME_REFUSED),
    ],
)
def rename(params: RenameParams, call: Call) -> Renamed:
    """Rename a variable, function, class, parameter or import in one Python module, by its scope rules."""
    from g6.code.meta_programming.ops.module import load_module
    from g6.code.meta_programming.refactor.rename.binding import rename_binding
    from g6.code.meta_programming.refactor.rename.left_alone import warnings_among
    from g6.code.meta_programming.semantics.references import Target
    from g6.code.meta_programming.syntax.text_edits import describe_edits
    from g6.code.meta_programming.workspace.opening import serving

    with serving(call):
        module = load_module(params)
        project = module.as_project()
        target = Target(project.python[0], params.old, params.line, params.column)
        result = rename_binding(project, target, params.new)
    (rewrite,) = result.changes.rewrites
    return Renamed(
        edited=rewrite.edited.text,
        changes=describe_edits(module.source, rewrite.edits),
        checks=result.changes.checks,
        left_alone=result.left_alone,
        warnings=warnings_among(result.left_alone),
        **module.preview(rewrite.edited.text, f"Rename `{target.word}` to `{params.new}`"),
    )
