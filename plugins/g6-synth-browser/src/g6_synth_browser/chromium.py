"""Finding Chromium and Playwright's MCP server, and confining them to one site."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from g6.core import Refusal
from g6.core.keys import load_settings
from g6_synth_browser.codes import CHROMIUM_MISSING
from synth.service import ServerCommand, node_program, npm_package

PACKAGE, VERSION = "@playwright/mcp", "0.0.86"
GATE = Path(__file__).with_name("gate.cjs")
_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = (
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # What a proxy doesn't carry: QUIC, name look-ups, and WebRTC's datagrams.
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)


def find_chromium() -> str:
    named = load_settings().get("G6_CHROMIUM")
    for program in [named] if named else _PROGRAMS:
        if path := shutil.which(program):
            return str(Path(path).absolute())
    raise Refusal(
        CHROMIUM_MISSING,
        f"G6_CHROMIUM is {named}, which is not a program."
        if named
        else "Browser tasks need Chromium or Chrome.",
        next="Install Chromium (on Debian, `apt install chromium`), or set G6_CHROMIUM to its path.",
    )


def playwright_config(chromium: str, port: int, sandbox: bool) -> dict[str, Any]:
    """Every request goes to the site's server, as a proxy that forwards nothing."""
    launch = {
        "executablePath": chromium,
        "headless": True,
        "chromiumSandbox": sandbox,
        # Without the bypass rule, loopback addresses would be reached directly.
        "proxy": {"server": f"http://127.0.0.1:{port}", "bypass": "<-loopback>"},
        "args": _FLAGS,
    }
    return {
        "browser": {"browserName": "chromium", "isolated": True, "launchOptions": launch},
        "ignoreRoots": True,
        "webmcp": False,
        # Pages have no script to wait for, and a busy machine must not fail a click.
        "timeouts": {"settle": 50, "action": 20_000, "navigation": 30_000},
    }


def server_command(workspace: Path, private: Path, port: int) -> ServerCommand:
    """The agent's tools may use files in `workspace`. The browser keeps its own in `private`."""
    node, chromium = node_program(), find_chromium()
    # Chromium won't start its sandbox as root.
    config = playwright_config(chromium, port, sandbox=not hasattr(os, "geteuid") or os.geteuid() != 0)
    private.mkdir(exist_ok=True)
    # Chromium puts a socket in TMPDIR, and a socket's path must be short.
    variables = {"PATH": os.environ.get("PATH", ""), "HOME": str(private), "TMPDIR": tempfile.gettempdir()}
    config["browser"]["launchOptions"]["env"] = variables
    (private / "config.json").write_text(json.dumps(config))
    argv = [node, str(GATE), str(server_program()), "--config", str(private / "config.json")]
    return ServerCommand(argv, env={"HOME": str(private), "TMPDIR": str(private)}, cwd=workspace)


def server_program() -> Path:
    advice = f"Install {PACKAGE}@{VERSION} with npm, and set G6_PLAYWRIGHT_SERVER to its folder."
    named = load_settings().get("G6_PLAYWRIGHT_SERVER")
    folder = Path(named).expanduser() if named else npm_package(PACKAGE, VERSION, "playwright", advice)
    if not (folder / "cli.js").is_file():
        raise Refusal(
            CHROMIUM_MISSING, f"{folder} is not a copy of {PACKAGE}: it has no cli.js.", next=advice
        )
    return folder.resolve() / "cli.js"
