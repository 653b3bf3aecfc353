import json
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from g6_mcp_bridge import g6_components
from g6_mcp_bridge.servers_file import configured_servers
from g6_mcp_bridge.settings import read_server
from g6_mcp_bridge.tools import Tool, effect_of

from g6.core import Call, get_registry
from g6.navigator import check_plan, run_script
from g6.navigator.clearance.reading import Row, personal_file, write_rows
from support import odd_server
from support.depot import cleared
from support.loopback import loopback_server, send
from support.mcp_session import mcp_session
from support.programs import need

SMALL_SERVER = str(Path(__file__).with_name("small_server.py"))
ODD = {"command": sys.executable, "args": ["-I", "-S", odd_server.__file__]}


@pytest.fixture
def mount(tmp_path, monkeypatch):
    """Writes the servers' file, and gives the blocks that it makes."""

    def write(**servers):
        file = tmp_path / "servers.json"
        file.write_text(json.dumps({"mcpServers": servers}))
        monkeypatch.setenv("G6_MCP_SERVERS", str(file))
        return {block.name: block for block in g6_components()}

    return write


@pytest.fixture
def filesystem(node_modules, tmp_path):
    """The entry of the real filesystem server of a given year, serving the folder `served`."""
    (tmp_path / "served").mkdir()
    (tmp_path / "served" / "a.txt").write_text("alpha")

    def entry(year):
        program = node_modules / f"server-filesystem-{year}" / "dist" / "index.js"
        return {"command": str(need("node")), "args": [str(program), str(tmp_path / "served")]}

    return entry


def copy_plan(folder, path="content"):
    target = {"path": str(folder / "b.txt"), "content": {"$from": 0, "path": path}}
    return [
        {"component": "fs", "op": "read_text_file", "args": {"path": str(folder / "a.txt")}},
        {"component": "fs", "op": "write_file", "args": target},
    ]


def codes(reply):
    return [(issue["step"], issue["code"]) for issue in reply["issues"]]


def test_listing_starts_no_process_and_a_server_takes_no_installed_name(mount, g6, tmp_path):
    started = tmp_path / "started"
    entry = {"command": sys.executable, "args": ["-c", f"open({str(started)!r}, 'w')"]}
    mount(**{"my files": entry, "workforce": entry, "off": entry | {"disabled": True}})

    listing = g6("list").stdout
    assert "my_files" in listing and "pytest" in listing and "`off`" not in listing
    g6("find", "files")
    assert "`workforce` is already taken" in g6("doctor", "--json").stdout
    assert not started.exists()


@pytest.mark.parametrize(
    ("hints", "effect"),
    [
        (None, None),
        ({"title": "Only a title"}, None),
        ({"readOnlyHint": True}, "external"),
        ({"readOnlyHint": True, "openWorldHint": False}, "read"),
        ({"readOnlyHint": True, "openWorldHint": True}, "external"),
        ({"readOnlyHint": False}, "irreversible"),
        ({"destructiveHint": False}, "external"),
        ({"destructiveHint": False, "openWorldHint": False}, "local_write"),
    ],
)
def test_annotations_become_effects_and_none_means_it_acts(hints, effect):
    assert (
        effect_of(Tool.model_validate({"name": "t", "inputSchema": {"type": "object"}, "annotations": hints}))
        == effect
    )


@pytest.mark.parametrize("year", [2025, 2026])
def test_a_tool_answers_or_refuses(mount, filesystem, tmp_path, year):
    block = mount(fs=filesystem(year))["fs"]
    # Only the later server says that it stays on this machine.
    assert block.contract("read_file").effect == {2025: "external", 2026: "read"}[year]
    assert block.contract("write_file").effect == "irreversible"
    edit = {"path": str(tmp_path / "served" / "a.txt"), "edits": [{"oldText": "alpha", "newText": "beta"}]}
    assert "`dryRun`?" in block.invoke("edit_file", edit | {"dry_run": True}).card.message
    assert (
        block.invoke("read_file", {"path": str(tmp_path / "served" / "a.txt")}).unwrap()["content"] == "alpha"
    )
    assert (
        block.invoke("read_file", {"path": str(tmp_path / "served" / "no")}).code == "G6_E_BRIDGE_TOOL_FAILED"
    )
    assert block.invoke("read_file", {"path": 3}).code == "G6_E_INPUT_VALIDATION"


def test_an_mcp_client_reaches_a_tool_only_with_the_persons_allowance_and_class(
    mount, filesystem, g6, tmp_path
):
    mount(fs=filesystem(2026))
    folder = tmp_path / "served"
    plan = copy_plan(folder)
    env = {"G6_MCP_SERVERS": tmp_path / "servers.json", "G6_MCP_SENSITIVE": "fs.read_text_file,fs.write_file"}
    with mcp_session(env=env) as session:
        unlisted = session.invoke("fs", "list_directory", {"path": str(folder)})
        assert unlisted["warning_card"]["code"] == "G6_E_SENSITIVE_COMPONENT_DENIED"
        assert codes(session.call("g6_check_plan", {"steps": plan})) == [
            (n, "G6_E_OP_NOT_CLEARED") for n in (0, 1)
        ]

        assert g6("authority", "grant", "fs", "A2").returncode == 0
        misspelt = session.call(
            "g6_check_plan", {"steps": copy_plan(folder, "contents"), "max_effect": "read"}
        )
        assert codes(misspelt) == [(1, "G6_E_NAV_EFFECT_OVER_BUDGET"), (1, "G6_E_NAV_BAD_REFERENCE")]
        assert not (folder / "b.txt").exists()

        assert session.call("g6_run_plan", {"steps": plan})["completion_state"] == "qualified-draft"
        assert (folder / "b.txt").read_text() == "alpha"


def test_a_server_gets_its_own_variables_only_may_grow_and_restarts_after_dying(mount, monkeypatch):
    monkeypatch.setenv("PROVIDER_API_KEY", "kept-from-children")
    monkeypatch.setenv("COLOUR", "blue")
    block = mount(small={"command": sys.executable, "args": [SMALL_SERVER], "env": {"SHADE": "${COLOUR}"}})[
        "small"
    ]
    assert block.invoke("variable", {"name": "PROVIDER_API_KEY"}).unwrap()["text"] == "unset"

    heard = []
    call = Call(on_progress=lambda *report: (heard.append(report), call.cancel.set()))
    assert block.invoke("linger", {}, call).code == "G6_E_CANCELLED" and heard == [(1, 2, "half")]

    block.invoke("grow", {})
    deadline = time.monotonic() + 30
    while "grown" not in block.ops:
        assert time.monotonic() < deadline
        time.sleep(0.01)

    died = block.invoke("die", {})
    assert died.code == "G6_E_BRIDGE_NO_ANSWER" and died.fields["outcome_unknown"]
    assert block.invoke("variable", {"name": "SHADE"}).unwrap()["text"] == "blue"


@pytest.mark.parametrize(
    ("transport", "key", "path"),
    [("streamable-http", "httpUrl", "mcp"), pytest.param("sse", "url", "sse", marks=pytest.mark.slow)],
)
def test_a_server_can_be_reached_by_url_with_headers(mount, monkeypatch, transport, key, path):
    monkeypatch.setenv("TOKEN", "abc")
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    with subprocess.Popen(
        [sys.executable, SMALL_SERVER, transport, str(port)], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any("running on" in line for line in server.stderr)
            entry = {key: f"http://127.0.0.1:{port}/{path}", "headers": {"X-Token": "${TOKEN}"}}
            assert mount(web=entry)["web"].invoke("header", {"name": "x-token"}).unwrap()["text"] == "abc"
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"command": "/no/such/program"}, "No such file"),
        ({"command": "x", "args": "one"}, "args"),
        ({}, "`command` or `url`"),
        ({"command": "${NOT_SET_ANYWHERE}"}, "NOT_SET_ANYWHERE"),
        ({"command": "/no/such/program", "env": {"KEY": "${input:api-key}"}}, "${input:api-key}"),
        ({"command": "/no/such/program", "envFile": ".env"}, "`envFile` is not read"),
        (
            {
                "command": sys.executable,
                "args": ["-c", "import os, sys; sys.exit('bad token ' + os.environ['TOKEN'])"],
                "env": {"TOKEN": "a-secret-value"},
            },
            "bad token [redacted]",
        ),
    ],
)
def test_a_server_that_cannot_start_is_refused_with_the_cause(mount, entry, cause):
    result = mount(broken=entry)["broken"].invoke("anything", {})
    assert result.code == "G6_E_NAV_COMPONENT_UNLOADABLE" and cause in result.card.message


@pytest.fixture
def odd(mount, monkeypatch):
    block = mount(odd=ODD)["odd"]
    monkeypatch.setitem(get_registry().components, "odd", block)
    return block


def test_odd_tools_and_a_repeated_cursor_hide_nothing_and_text_comes_once(odd):
    assert list(odd.ops) == ["bare", "broken", "misfit", "search", "change"]
    for tool in ("bare", "broken"):
        result = run_script(f"import odd\nodd.{tool}(a=1)", authority=cleared, allow=["odd"])
        assert json.dumps(result.value).count("the answer") == 1
        assert [block["type"] for block in result.value["content"]] == ["image"]


def test_a_reply_that_misfits_is_given_back_and_its_call_is_not_repeated(odd):
    result = odd.invoke("misfit", {})
    assert result.code == "G6_E_BRIDGE_REPLY_MISFITS" and "`n`" in result.card.message
    assert result.fields["structured"] == {"n": "one"} and result.fields["outcome_unknown"]


def test_a_changed_list_is_followed_and_stops_a_plan_checked_against_the_old_one(odd):
    result = run_script("import odd\nodd.change()\nodd.bare(n=1)", authority=cleared, allow=["odd"])
    assert "has changed since the plan was checked" in result.warning_card["message"]
    assert "added" in odd.ops and odd.contract("bare").problems({})


def test_a_tool_that_may_search_the_web_is_past_max_effect_read_and_an_old_grant_holds(odd):
    plan = [{"component": "odd", "op": "search"}]
    as_released = replace(odd.contract("search"), effect="read").sha256
    row = Row(component="odd", op="search", contract_sha256=as_released, authority="A1", basis="granted")
    write_rows(personal_file(), [row])
    assert check_plan(plan, allow=["odd"]).valid
    (issue,) = check_plan(plan, allow=["odd"], max_effect="read").issues
    assert issue.code == "G6_E_NAV_EFFECT_OVER_BUDGET"


def test_listings_show_the_tools_that_the_same_entry_had_last_time(mount):
    assert mount(odd=ODD)["odd"].known_ops == {}
    assert list(mount(odd=ODD)["odd"].ops) == list((later := mount(odd=ODD)["odd"]).known_ops)
    assert later._connection is None
    narrowed = mount(odd=ODD | {"includeTools": ["bare", "search"], "excludeTools": ["bare"]})["odd"]
    assert narrowed.known_ops == {} and list(narrowed.ops) == ["search"]


def test_an_expired_session_is_replaced_and_the_call_runs_once(mount):
    server, sessions = odd_server.OddServer(), []

    def respond(handler):
        if handler.command == "GET":
            return send(handler, status=405)
        request = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        if request["method"] == "initialize":
            sessions.append(str(len(sessions)))
        elif handler.headers["Mcp-Session-Id"] not in (None, *sessions[-1:]):
            return send(handler, status=404)
        if not (messages := server.answer(request)):
            return send(handler, status=202)
        headers = {"Content-Type": "application/json"} | (
            {"Mcp-Session-Id": sessions[-1]} if sessions else {}
        )
        return send(handler, json.dumps(messages[-1]).encode(), headers=headers)

    with loopback_server(respond) as port:
        block = mount(web={"url": f"http://127.0.0.1:{port}/mcp"})["web"]
        assert block.invoke("bare", {}).ok
        sessions.append("another")
        assert block.invoke("search", {}).ok and server.calls == ["bare", "search"]
        block._drop(block._connection)


VS_CODE = """{
  // A comment, with a "quote".
  "servers": {
    "a": {"command": "run", "args": ["${workspaceFolder}${/}src", "http://a/*b*/", ",]", "$COLOUR",], /* */},
  },
}"""


@pytest.mark.parametrize(
    ("name", "text", "encoding", "last"),
    [
        (".vscode/mcp.json", VS_CODE, "utf-8", "$COLOUR"),
        (".vscode/settings.json", f'{{"mcp": {VS_CODE}}}'.replace("\n", "\r\n"), "utf-8-sig", "$COLOUR"),
        (".mcp.json", VS_CODE.replace("servers", "mcpServers"), "utf-16", "$COLOUR"),
        (".gemini/settings.json", VS_CODE.replace("${workspaceFolder}", "$PROJECT"), "utf-8", "blue"),
    ],
    ids=range(4),
)
def test_a_hosts_own_file_is_read_as_that_host_reads_it(tmp_path, monkeypatch, name, text, encoding, last):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(text.encode(encoding))
    for variable, value in {"G6_MCP_SERVERS": tmp_path / name, "COLOUR": "blue", "PROJECT": tmp_path}.items():
        monkeypatch.setenv(variable, str(value))
    assert read_server(configured_servers()["a"]).args == [str(tmp_path / "src"), "http://a/*b*/", ",]", last]


def test_find_names_a_server_that_has_never_run_and_then_searches_its_tools(mount, g6):
    block = mount(odd=ODD)["odd"]
    assert "odd" in json.loads(g6("find", "misfit", "--json").stdout)["warning_card"]["next"]
    assert "misfit" in block.ops
    assert json.loads(g6("find", "misfit", "--json").stdout)["matches"][0]["op"] == "misfit"


def test_a_brief_reply_has_an_images_size_and_not_its_data(odd):
    brief = odd.op("bare").brief(dict(odd.invoke("bare", {}).fields))
    assert list(brief) == ["text", "content"] and brief["content"][0]["data_characters"] > 0
    assert "data" not in brief["content"][0]
