"""The parameters of the project-wide ops."""

from typing import Annotated

from pydantic import Field

from g6.code.meta_programming.semantics.doubts import Choice
from g6.core import Params, PathParam

_Text = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
_STRINGS = 'Also change dotted strings, such as `mock.patch("pkg.mod.old")`, settings and entry points.'
_UNCERTAIN = (
    "What to do with uncertain uses: `rename` or `skip` for all, or a choice for each by its `id`, "
    "`path:line`, `group`, path, or `*` for the rest."
)
Choices = Choice | dict[str, Choice] | None


class ProjectParams(Params):
    root: PathParam = Field(description="The project's folder.")
    path: _Text = Field(description="A file that defines or uses the name: relative to `root`, or inside it.")
    offset: int = Field(default=0, ge=0, description="Where each list in the reply starts.")
    limit: int = Field(default=50, ge=1, description="The most entries that each list in the reply holds.")


class SymbolParams(ProjectParams):
    line: int | None = Field(
        default=None, ge=1, description="A line that defines or uses it, where the name means several things."
    )
    column: int | None = Field(
        default=None, ge=0, description="Its column on `line`, from 0, where that line has it twice."
    )


class ReferencesParams(SymbolParams):
    name: _Text = Field(description="The name, alone or as `Class.method` or `function.parameter`.")


class RenameSymbolParams(SymbolParams):
    old: _Text = Field(
        description="The name as it is now, alone or as `Class.method` or `function.parameter`."
    )
    new: _Text = Field(description="The name to give it.")
    uncertain: Choices = Field(default=None, description=_UNCERTAIN)
    rename_strings: bool = Field(default=False, description=_STRINGS)


class RenameModuleParams(ProjectParams):
    path: _Text = Field(
        description="The module's file or the package's folder: relative to `root`, or inside it."
    )
    new: _Text = Field(
        description="Its new dotted name (`pkg.sub.name`), its new path (`pkg/sub/name.py`), or a bare name "
        "to rename it where it is."
    )
    rename_strings: bool = Field(default=False, description=_STRINGS)
    uncertain: Choices = Field(default=None, description=_UNCERTAIN)
