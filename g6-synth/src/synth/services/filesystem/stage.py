"""Shows a verifier one tree after another in the same folder, rewriting only what differs."""

import shutil
from pathlib import Path

from synth.service import Judgement
from synth.services.filesystem.running import Run
from synth.tree import Tree, write_tree


class Stage:
    """`scratch` gets the folder under test and, beside it, the files that its links point to."""

    def __init__(self, run: Run, scratch: Path) -> None:
        self._run = run
        self._folder = scratch / "attempt"
        self._outside = scratch / "outside"
        self._shown = Tree()

    def judge(self, tree: Tree) -> Judgement:
        shown, self._shown = self._shown, tree
        unchanged = {path for path, data in tree.files.items() if shown.files.get(path) == data}
        for path in [*(shown.files.keys() - unchanged), *shown.links]:
            (self._folder / path).unlink(missing_ok=True)
        for folder in shown.folders - tree.folders:
            shutil.rmtree(self._folder / folder, ignore_errors=True)
        write_tree(tree.without(*unchanged), self._folder)
        for number, (path, data) in enumerate(tree.links.items()):
            self._outside.mkdir(exist_ok=True)
            (self._outside / str(number)).write_bytes(data)
            (self._folder / path).symlink_to(self._outside / str(number))
        return self._run(self._folder)
