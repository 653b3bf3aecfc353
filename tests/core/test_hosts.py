"""The server as hosts meet it: their settings, other clients, older protocols and HTTP."""

import json
import os
import subprocess

import httpx
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from support.mcp_session import connected
from support.programs import G6


@pytest.mark.parametrize(
    ("host", "section"),
    [
        ("claude-code", "mcpServers"),
        ("claude-desktop", "mcpServers"),
        ("cursor", "mcpServers"),
        ("VSCode", "servers"),
    ],
)
def test_config_carries_settings_as_absolute_paths_and_no_secrets(g6, tmp_path, host, section):
    env = {
        "G6_CODE_CONFIG": "g6.toml",
        "G6_MCP_SENSITIVE": "a",
        "G6_MCP_TOKEN": "hush",
        "OPENAI_API_KEY": "hush",
    }
    printed = g6("mcp", "config", host, "--allow", "b.c", "--root", ".", cwd=tmp_path, env=env).stdout
    server = json.loads(printed)[section]["g6"]
    assert server["env"]["G6_CODE_CONFIG"] == str(tmp_path / "g6.toml")
    assert server["env"]["G6_MCP_SENSITIVE"] == "a,b.c"
    assert server["args"][-2:] == ["--root", str(tmp_path)]
    assert "hush" not in printed


def test_the_printed_settings_start_the_server_from_any_folder(g6, tmp_path):
    (tmp_path / "click.py").write_text("raise SystemExit('the project was imported')")
    server = json.loads(g6("mcp", "config", "claude-desktop").stdout)["mcpServers"]["g6"]
    with connected(mcp.StdioServerParameters(**server, cwd=tmp_path)) as session:
        assert "g6_invoke" in session.tools()


def test_the_typescript_client_lists_calls_and_hears_progress(node_modules, sample_plugins):
    server = json.dumps({"command": G6, "args": ["mcp", "--expose-ops"], "env": sample_plugins})
    run = subprocess.run(
        ["node", node_modules.parent / "client.js", server], capture_output=True, timeout=300
    )
    seen = json.loads(run.stdout)
    assert {"g6_list", "g6_find", "g6_describe", "g6_invoke", "meta_programming__rename"} <= set(
        seen["tools"]
    )
    assert seen["renamed"]["structuredContent"]["edited"] == "b = 1\n"
    assert seen["refused"]["isError"]
    assert seen["progress"][:1] == [1]


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_older_protocols_are_spoken_and_nothing_else_reaches_stdout(sample_plugins, version):
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    noisy = {
        "name": "g6_invoke",
        "arguments": {"component": "unruly", "op": "misbehave", "args": {"kind": "print"}},
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([G6, "mcp"], env=os.environ | sample_plugins, text=True, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return "id" in message and json.loads(server.stdout.readline())["result"]

        assert send(id=1, method="initialize", params=hello)["protocolVersion"] == version
        send(method="notifications/initialized")
        result = send(id=2, method="tools/call", params=noisy)
        assert json.loads(result["content"][0]["text"])["completion_state"] == "qualified-draft"
        assert server.communicate(timeout=60)[0] == ""
        assert server.returncode == 0


def test_http_needs_the_token_and_takes_a_large_request():
    with subprocess.Popen([G6, "mcp", "--http", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url, token = (server.stderr.readline().split()[-1] for _ in range(2))
            for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": token}):
                assert (
                    httpx.post(url, json={}, headers=headers, timeout=60, trust_env=False).status_code == 401
                )
            client = httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False
            )
            with connected(streamable_http_client(url, http_client=client)) as session:
                assert session.invoke("meta_programming", "parse", {"source": "#" * 4_500_000})["parses"]
        finally:
            server.terminate()


def test_a_misspelt_allowance_is_pointed_out(g6):
    assert (
        "Did you mean `meta_programming`?"
        in g6("mcp", "config", "codex", "--allow", "meta_programing").stderr
    )
    assert "--allow" not in g6("mcp", "config", "codex", "--allow", "meta_programming.apply_edit").stderr
