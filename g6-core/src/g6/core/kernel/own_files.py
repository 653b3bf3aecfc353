"""G6's own keys and settings, which a wide root, such as the home folder, must not open."""

import os
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from g6.core.kernel.home import g6_home

_SETTINGS_SUFFIXES = (".json", ".toml")


def own_paths(opened: Iterable[Path] = ()) -> list[Path]:
    """G6's folder and its settings files, with links resolved.

    The folder as a whole is left out if one of `opened` lies in it, since the person chose to open that.
    """
    from g6.core.kernel.keys import settings_file

    named = (value for name, value in os.environ.items() if name.startswith("G6_"))
    files = [value for value in named if value.lower().endswith(_SETTINGS_SUFFIXES)]
    paths = [settings_file(), Path(".mcp_env"), *map(Path, map(os.path.expanduser, files))]
    home = Path(os.path.realpath(g6_home()))
    if not any(path in OwnFiles([home]) for path in opened):
        paths.append(home)
        with suppress(OSError):
            paths += [entry for entry in home.iterdir() if entry.is_symlink() and entry.is_file()]
    return [Path(os.path.realpath(path)) for path in paths]


class OwnFiles:
    """Answers `path in own_files` for a path with links resolved, quickly enough to ask of every file."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._starts = tuple(_folded(str(path)) for path in paths)

    def __contains__(self, path: object) -> bool:
        return _folded(str(path)).startswith(self._starts)

    def for_walk_of(self, folder: Path) -> Container[object]:
        """The same answers for what lies under the folder, which as a rule holds none of them."""
        is_near = folder in self or any(start.startswith(_folded(str(folder))) for start in self._starts)
        return self if is_near else ()


def _folded(path: str) -> str:
    # macOS and Windows open a file under any letter case.
    return path.replace(os.sep, "/").casefold().rstrip("/") + "/"
