"""The parameters of the project-wide ops."""

from typing import Annotated, Literal

from pydantic import Field

from g6.code.meta_programming.semantics.doubts import Choice
from g6.core import Params, PathParam

Text = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
_STRINGS = 'Also change dotted strings, such as `mock.patch("pkg.mod.old")`, settings and entry points.'
_UNCERTAIN = (
    "What to do with uncertain uses: `rename` or `skip` for all, or a choice for each by its `id`, "
    "`path:line`, `group`, path, or `*` for the rest."
)
Choices = Choice | dict[str, Choice] | None


class RootParams(Params):
    root: PathParam = Field(description="The project's folder.")
    offset: int = Field(default=0, ge=0, description="Where each list in the reply starts.")
    limit: int = Field(default=50, ge=1, description="The most entries that each list in the reply holds.")


class ProjectParams(RootParams):
    path: Text = Field(description="A file that defines or uses the name: relative to `root`, or inside it.")


class DecidingParams(Params):
    uncertain: Choices = Field(default=None, description=_UNCERTAIN)


class KeepingParams(Params):
    """What a rename or a move does beyond the code that uses the name."""

    rename_strings: bool = Field(default=False, description=_STRINGS)
    docs: bool = Field(
        default=False,
        description="Also change its mentions in docs, docstrings and comments, but not in changelogs.",
    )
    also: list[Text] = Field(
        default=[],
        max_length=10_000,
        description="Text from `left_alone` to change too, each `path:line:column`, `path:line` or a path.",
    )
    keep_old: Literal["alias", "deprecated", "exports"] | None = Field(
        default=None,
        description="Leave the old name working, with a warning, or only as its package's public name.",
    )


class SymbolParams(ProjectParams):
    line: int | None = Field(
        default=None, ge=1, description="A line that defines or uses it, where the name means several things."
    )
    column: int | None = Field(
        default=None, ge=0, description="Its column on `line`, from 0, where that line has it twice."
    )


class ReferencesParams(SymbolParams):
    name: Text = Field(description="The name, alone or as `Class.method` or `function.parameter`.")


class RenameSymbolParams(KeepingParams, DecidingParams, SymbolParams):
    old: Text = Field(
        description="The name as it is now, alone or as `Class.method` or `function.parameter`."
    )
    new: Text = Field(description="The name to give it.")


class RenameModuleParams(KeepingParams, DecidingParams, ProjectParams):
    path: Text = Field(
        description="The module's file or the package's folder: relative to `root`, or inside it."
    )
    new: Text = Field(
        description="Its new dotted name (`pkg.sub.name`), its new path (`pkg/sub/name.py`), or a bare name "
        "to rename it where it is."
    )
