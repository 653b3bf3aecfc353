"""What git would leave out of a project: `.gitignore` patterns, except where a file is tracked."""

import os
import re
import shutil
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g6.code.meta_programming.workspace.files import printable_name

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IgnoreRules = tuple[tuple[str, bytes], ...]
"""Each .gitignore in force, outermost first, with the folder that its patterns start from."""
_GIT_SECONDS = 30


def is_ignored(path: str, rules: IgnoreRules) -> bool:
    """A folder's path ends in `/`."""
    for folder, gitignore in reversed(rules):
        verdict = _patterns(gitignore).check_file(path[len(folder) :]).include
        if verdict is not None:
            return verdict
    return False


@lru_cache(maxsize=256)
def _patterns(gitignore: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in gitignore.decode("utf-8-sig", errors="replace").splitlines():
        # To git, `folder/**` is what lies in the folder; pathspec takes it for the folder too.
        pattern = re.sub(r"/\*\*\s*$", "/**/*", line)
        try:
            patterns.extend(GitIgnoreSpec.from_lines([pattern]).patterns)
        except ValueError:
            continue  # Git passes over a malformed pattern too.
    return GitIgnoreSpec(patterns)


def tracked_files(root: Path) -> list[str]:
    """The files under `root` that git keeps; none outside a repository, or without git."""
    git = shutil.which("git") if any((folder / ".git").exists() for folder in (root, *root.parents)) else None
    if git is None:
        return []
    import subprocess

    # A repository's own settings could otherwise name a program for git to run.
    command = [git, "-c", "core.fsmonitor=", "ls-files", "-z", "--cached", "--recurse-submodules"]
    passed_on = {name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ}
    env = passed_on | {"GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        listed = subprocess.run(
            command, cwd=root, env=env, input=b"", capture_output=True, timeout=_GIT_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return printable_name(os.fsdecode(listed.stdout)).split("\0")[:-1]
