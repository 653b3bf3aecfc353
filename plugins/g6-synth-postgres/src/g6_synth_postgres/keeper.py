"""A script that keeps a throw-away server for as long as its standard input stays open.

The pipe closes however the parent ends, so not even a kill leaves a server behind.
It takes the folder of PostgreSQL's programs, and prints one line of JSON: `url` or `error`.
"""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

_SETTINGS = (
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "fsync=off",
    "jit=off",
    "full_page_writes=off",
    "shared_buffers=32MB",
    "max_connections=200",
    "log_min_messages=fatal",
)


def _unprivileged(folder: Path) -> dict[str, Any]:
    """Options for `subprocess`. PostgreSQL won't run as root, so root hands `folder` to `nobody`."""
    if sys.platform == "win32" or os.geteuid() != 0:
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    for path in [folder, *folder.iterdir()]:
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _start(programs: Path, cleanup: ExitStack) -> str:
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="g6-postgres-")))
    log = cleanup.enter_context((folder / "log").open("a+", errors="replace"))
    password = secrets.token_hex(16)
    (folder / "password").write_text(password)
    account = _unprivileged(folder)

    def run(program: str, *arguments: str) -> None:
        command = [str(programs / program), "--pgdata=data", *arguments]
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **account
        )
        if done.returncode:
            log.seek(0)
            raise ChildProcessError(f"{program} failed: {' '.join(log.read().splitlines()[-5:])}")

    def stop() -> None:
        with suppress(ChildProcessError):  # It never started, or has stopped already.
            run("pg_ctl", "stop", "--mode=immediate")

    access = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256"]
    run("initdb", *access, "--encoding=UTF8", "--locale=C", "--no-sync")
    cleanup.callback(stop)
    # Another process may take the port between its choosing and its use.
    for tries_left in (2, 1, 0):
        port = _free_port()
        options = " ".join(f"-c {setting}" for setting in (*_SETTINGS, f"port={port}"))
        with suppress(ChildProcessError) if tries_left else nullcontext():
            run("pg_ctl", "start", "--wait", "-o", options)
            break
    return f"postgresql://postgres:{password}@127.0.0.1:{port}/postgres?hostaddr=127.0.0.1&sslmode=disable"


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as cleanup:
        try:
            reply = {"url": _start(Path(sys.argv[1]), cleanup)}
        except OSError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
