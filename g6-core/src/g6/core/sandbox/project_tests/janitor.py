"""A scratch folder that goes away, with the processes that work in it, even if G6 is killed."""

import os
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from g6.core.sandbox.scratch import scratch_folder

# Its input ends early only if G6 has died. The last line read is the process group to end.
_SCRIPT = """
while read -r line; do group=$line; done
[ "$group" = done ] && exit
[ -n "$group" ] && kill -s KILL -- "-$group" && sleep 1
chmod -R u+rwx "$0"; rm -rf "$0"
"""


@contextmanager
def guarded_scratch(files: Mapping[str, str | bytes]) -> Iterator[tuple[Path, Callable[[int | None], None]]]:
    """The folder, and a function that names the process group now at work in it, if any."""
    janitor = None

    def tell(line: object) -> None:
        assert janitor and janitor.stdin
        with suppress(BrokenPipeError):
            janitor.stdin.write(f"{line or ''}\n".encode())

    try:
        with scratch_folder(files) as folder:
            janitor = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, folder],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={"PATH": os.defpath},
                start_new_session=True,
            )
            yield folder, tell
    finally:
        if janitor:
            tell("done")
            janitor.communicate()
