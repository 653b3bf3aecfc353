"""The module that an op was given, and the preview of an edit to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from g6.code.meta_programming.edits.history import require_not_half_written
from g6.code.meta_programming.edits.previews import keep_preview
from g6.code.meta_programming.ops.module_params import ModuleParams
from g6.code.meta_programming.syntax.source import Source, parse_source
from g6.code.meta_programming.syntax.source_file import SourceFile, read_source_file
from g6.code.meta_programming.syntax.text_edits import unified_diff
from g6.code.meta_programming.workspace import modules
from g6.code.meta_programming.workspace.edit import Edit, FileEdit
from g6.code.meta_programming.workspace.files import is_test_file, printable_name
from g6.code.meta_programming.workspace.snapshot import Snapshot


class PreviewFields(TypedDict, total=False):
    diff: str
    edit_id: str


@dataclass(frozen=True)
class Module:
    source: Source
    file: SourceFile | None

    def as_project(self) -> Snapshot:
        """pytest collects any file that it is given, so one that uses pytest goes by a test file's name."""
        is_test = "pytest" in self.source.text or (
            self.file is not None and is_test_file(self.file.path.name)
        )
        name = "test_module.py" if is_test else "module.py"
        file = self.file or SourceFile(Path(name), b"", self.source.text, "utf-8")
        return Snapshot.of_module(modules.Module(name, file, self.source))

    def preview(self, edited: str, summary: str) -> PreviewFields:
        """Keeps the edit of a file for `apply_edit`, and gives the reply's fields for it."""
        if self.file is None:
            return {}
        path = self.file.path
        require_not_half_written(path)
        change = FileEdit(
            path=printable_name(path.name), before=self.file.data, after=self.file.encode(edited)
        )
        edit_id = keep_preview(Edit(root=path.parent, summary=summary, files=[change]))
        diff = unified_diff(
            self.file.as_saved(self.source.text), self.file.as_saved(edited), printable_name(_label(path))
        )
        return {"diff": diff, "edit_id": edit_id}


def load_module(params: ModuleParams) -> Module:
    if params.path is None:
        return Module(parse_source(params.source or ""), None)
    file = read_source_file(params.path)
    return Module(file.parse(printable_name(str(params.path))), file)


def _label(path: Path) -> str:
    """The file's name in a diff, such that `patch -p1` finds it from the current folder."""
    here = Path.cwd()
    return path.relative_to(here).as_posix() if path.is_relative_to(here) else path.name
