"""The script of a worked trajectory: it explores, reasons, may slip and recover, and reads back."""

from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.service import Script, Task, Turn
from synth.services.filesystem.gold import closing_words
from synth.services.filesystem.reasoning import Inquiry, read_reasoning
from synth.tree import folder_of, name_of, read_tree

_Call = tuple[str, Mapping[str, Any]]
_Turns = Generator[Turn, list[str], None]

_SHARE_WITH_A_SLIP = 0.45
_WORTH_SAMPLING = 8
_OPENINGS = (
    "First I need to know which folder I can work in.",
    "I'll start by finding out where I am allowed to work.",
    "The paths are relative to a folder that I don't know yet, so I'll ask for it.",
)
_READINGS = ("Now the contents.", "Names alone won't do, so I'll read them.", "I'll read these together.")
_CHECKS = (
    "I'll check the result before I finish.",
    "Let me confirm that it came out as intended.",
    "One last look, to be sure that it all took effect.",
)


def worked_script(task: Task, root: Path) -> Script:
    """The same task always gives the same turns."""
    return _Worker(task, root).script()


class _Worker:
    def __init__(self, task: Task, root: Path) -> None:
        self._task, self._root, self._tree = task, root, read_tree(root)
        self._rng = Random(f"{task.name}/{task.prompt}")
        self._slip = (
            self._rng.choice(["glob", "guess", "order"]) if self._rng.random() < _SHARE_WITH_A_SLIP else ""
        )
        self._unsaid: list[str] = []
        self._read: set[str] = set()

    def script(self) -> Script:
        solution, stored = self._task.solution(), read_reasoning(self._task.folder)
        yield from self._turn(self._rng.choice(_OPENINGS), [("list_allowed_directories", {})])
        if self._slip == "guess" and "README.md" not in self._tree.files:
            yield from self._turn(
                "There may be a README at the top.", [self._on("read_text_file", "README.md")]
            )
            self._unsaid.append("There is no such file. I should list what is there, rather than guess.")
        for inquiry in stored.inquiries if stored else [self._whole_folder()]:
            yield from self._inquire(inquiry)
        if "metadata" in self._task.looks_at:
            calls = [self._on("get_file_info", path) for path in sorted(self._tree.files)]
            yield from self._turn("Listings don't give exact details, so I'll ask for each file's.", calls)
        yield from self._act(solution)
        yield from self._read_back(solution)
        yield Turn(closing_words(solution))

    def _whole_folder(self) -> Inquiry:
        files = sorted(self._tree.files) if "contents" in self._task.looks_at else []
        return Inquiry(intent="Let me see what it holds.", folders=[""], files=files)

    def _on(self, tool: str, path: str, **arguments: object) -> _Call:
        return tool, {"path": str(self._root / path), **arguments}

    def _turn(self, text: str, calls: Sequence[_Call]) -> _Turns:
        """A turn with these calls, if there are any. It opens with the conclusions not yet said."""
        if calls:
            said, self._unsaid = [*self._unsaid, text], []
            yield Turn("\n\n".join(filter(None, said)), calls)

    def _inquire(self, inquiry: Inquiry) -> _Turns:
        self._unsaid.append(inquiry.intent)
        if inquiry.folders:
            yield from self._survey(inquiry.folders)
        yield from self._read_files(inquiry.files, self._rng.choice(_READINGS) if inquiry.folders else "")
        self._unsaid.append(inquiry.finding)

    def _survey(self, folders: Sequence[str]) -> _Turns:
        """Shows every name under these folders, in one of the ways that the tools offer."""
        way = self._rng.choice(
            ["directory_tree", "search_files", "list_directory", "list_directory_with_sizes"]
        )
        if self._slip == "glob" and all("." not in name for name in self._names_in(folders[0])):
            self._slip, way = "", "search_files"
            yield from self._turn("", [self._on(way, folders[0], pattern="*.*")])
            self._unsaid.append(
                "No matches: `*` doesn't reach into subfolders. `**/*` does, and misses no kind of file."
            )
        if not way.startswith("list"):
            arguments = {"pattern": "**/*"} if way == "search_files" else {}
            yield from self._turn("", [self._on(way, folder, **arguments) for folder in folders])
            return
        remark = ""
        while folders:
            yield from self._turn(remark, [self._on(way, folder) for folder in folders])
            folders = sorted(folder for folder in self._tree.folders if folder_of(folder) in folders)
            remark = f"That leaves {_counted(folders, 'subfolder')} to look into."

    def _names_in(self, folder: str) -> list[str]:
        return [
            name_of(path) for path in [*self._tree.files, *self._tree.folders] if folder_of(path) == folder
        ]

    def _read_files(self, paths: Sequence[str], remark: str) -> _Turns:
        self._read.update(paths)
        if len(paths) < 3:
            yield from self._turn(remark, [self._on("read_text_file", path) for path in paths])
            return
        if len(paths) >= _WORTH_SAMPLING and self._rng.random() < 0.4:
            sample = self._rng.choice(paths)
            calls = [self._on("get_file_info", sample), self._on("read_text_file", sample, head=5)]
            yield from self._turn(f"Before I read {len(paths)} files, I'll see what one is like.", calls)
            remark = "Now all of them, whole."
        size = self._rng.choice([15, 25, 40])
        batches = [
            [str(self._root / path) for path in paths[at : at + size]] for at in range(0, len(paths), size)
        ]
        yield from self._turn(remark, [("read_multiple_files", {"paths": batch}) for batch in batches])

    def _act(self, solution: Changes) -> _Turns:
        unread = [path for path in solution.writes if path in self._tree.files and path not in self._read]
        yield from self._read_files(unread, "I'll read what I am about to change.")
        moves: list[_Call] = [
            ("move_file", {"source": str(self._root / old), "destination": str(self._root / new)})
            for old, new in solution.moves.items()
        ]
        writes = [self._writing(path, text) for path, text in solution.writes.items()]
        targets = [*solution.moves.values(), *solution.writes]
        if self._slip == "order" and targets and folder_of(targets[0]) in solution.folders:
            yield from self._turn(f"I'll start with `{targets[0]}`.", [*moves, *writes][:1])
            self._unsaid.append("That failed, because its folder doesn't exist yet. Nothing was changed.")
        # One depth a turn, since a call may not rely on another of the same turn.
        for depth in sorted({folder.count("/") for folder in solution.folders}):
            folders = [folder for folder in solution.folders if folder.count("/") == depth]
            names = ", ".join(f"`{folder}/`" for folder in folders)
            yield from self._turn(
                f"I need to make {names}.", [self._on("create_directory", f) for f in folders]
            )
        yield from self._turn(f"That makes {_counted(moves, 'file')} to move.", moves)
        edits_only = all(tool == "edit_file" for tool, _ in writes)
        remark = (
            "I'll edit in place, so that the rest stays as it is."
            if edits_only
            else "Now I can write it out."
        )
        yield from self._turn(remark, writes)

    def _writing(self, path: str, text: str) -> _Call:
        edits = (
            _line_edits(self._tree.files[path].decode(errors="replace"), text)
            if path in self._tree.files
            else []
        )
        return (
            self._on("edit_file", path, edits=edits) if edits else self._on("write_file", path, content=text)
        )

    def _read_back(self, solution: Changes) -> _Turns:
        filled = sorted({folder_of(path) for path in solution.moves.values()})
        calls = [self._on("list_directory", folder) for folder in filled]
        calls += [self._on("read_text_file", path) for path in solution.writes]
        yield from self._turn(self._rng.choice(_CHECKS), calls or [self._on("directory_tree", "")])


def _line_edits(old: str, new: str) -> list[dict[str, str]]:
    """Replacements of whole lines that turn `old` into `new`, or none if `edit_file` can't be trusted to."""
    before, after = old.splitlines(), new.splitlines()
    if not before or len(after) < len(before):
        return []
    after[len(before) - 1 :] = ["\n".join(after[len(before) - 1 :])]
    edits = [{"oldText": was, "newText": now} for was, now in zip(before, after, strict=True) if was != now]
    for edit in edits:
        old = old.replace(edit["oldText"], edit["newText"], 1)
    # The tool replaces the first match and turns CRLF into LF, and older servers halve `$$`.
    return edits if old == new and "\r" not in new and "$" not in new else []


def _counted(items: Sequence[object], noun: str) -> str:
    return f"{len(items)} {noun}{'s' * (len(items) > 1)}"
