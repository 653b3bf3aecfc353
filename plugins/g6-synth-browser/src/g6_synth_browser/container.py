"""A browser task in a container. Root serves the site, so the agent can't read its tables."""

import json
import shlex
from pathlib import Path
from urllib.parse import urlencode

from g6_synth_browser.actions import Solution
from g6_synth_browser.chromium import GATE, PACKAGE, VERSION, playwright_config
from g6_synth_browser.judging import STATE_VARIABLE
from g6_synth_browser.site.model import PORT, Site
from g6_synth_browser.task_files import read_as
from g6_synth_browser.visitor import Visitor
from synth.service import Container, Task

_ENGINE = Path(__file__).with_name("site")
_DOCKERFILE = f"""\
RUN npm install --prefix /browser --ignore-scripts {PACKAGE}@{VERSION}
COPY browser/ /browser/
COPY site/ /site/
RUN chmod 700 /site
ENTRYPOINT ["sh", "/site/start"]
"""
_START = b'(cd /site && exec python3 -m g6_synth_browser.site site.json state.json) &\nexec "$@"\n'
_VERIFY = f"""\
python3 - > $MCP_MESSAGES <<'END'
import json, pathlib
answer = pathlib.Path("/workspace/answer.txt")
said = answer.read_text(errors="replace") if answer.is_file() and not answer.is_symlink() else ""
print(json.dumps([{{"role": "assistant", "content": said}}]))
END
{STATE_VARIABLE}=/site/state.json python3 verify.py"""


def container_for(task: Task) -> Container:
    site = read_as(Site, task.require_environment())
    curl = [
        "curl",
        "--fail",
        "--silent",
        "--output",
        "/dev/null",
        "--noproxy",
        "",
        "--proxy",
        f"127.0.0.1:{PORT}",
    ]
    engine = [*_ENGINE.glob("*.py"), *_ENGINE.glob("templates/*.html")]
    solve = None
    if task.solution_file.exists():
        solution = read_as(Solution, task.solution_file)
        commands = [
            shlex.join(
                [
                    *curl,
                    "-H",
                    f"Cookie: {post.cookie}",
                    "-d",
                    urlencode(post.posted or {}),
                    f"http://{site.host}{post.target}",
                ]
            )
            for post in Visitor(site).do(solution.actions).posts
        ]
        solve = "\n".join(
            [*commands, f"printf %s {shlex.quote(solution.last_words)} > /workspace/answer.txt"]
        )
    return Container(
        packages=["chromium", "curl", "nodejs", "npm", "python3-jinja2", "python3-pydantic"],
        dockerfile=_DOCKERFILE,
        context={
            "browser/gate.cjs": GATE.read_bytes(),
            "browser/config.json": json.dumps(
                playwright_config("/usr/bin/chromium", PORT, sandbox=False)
            ).encode(),
            "site/start": _START,
            "site/site.json": site.model_dump_json().encode(),
            **{
                f"site/{path.relative_to(_ENGINE.parents[1]).as_posix()}": path.read_bytes()
                for path in engine
            },
        },
        server=[
            "node",
            "/browser/gate.cjs",
            f"/browser/node_modules/{PACKAGE}/cli.js",
            "--config",
            "/browser/config.json",
        ],
        ready=shlex.join([*curl, site.address]),
        note="If the task asks for an answer block, also write it to /workspace/answer.txt.",
        verify=_VERIFY,
        solve=solve,
    )
