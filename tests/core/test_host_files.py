"""`g6 mcp config HOST --write` adds one entry, and keeps what the person wrote."""

import json
import sys
import tomllib

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from g6.core import Refusal
from g6.core.faces.cli import g6
from g6.core.faces.hosts import jsonc

VS_CODE = """\
// mine, with a "quote
{
\t"inputs": [{"id": "a//b,]"},],
\t"servers": {
\t\t/* keep */ "other": {"url": "http://127.0.0.1:1/mcp"}, // and this
\t},
}
"""
CODEX = 'model = "o"  # mine\n\n[mcp_servers.other]\ncommand = "x"\n\n[tui]\nquiet = true\n'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(host, *flags):
    return CliRunner().invoke(g6, ["mcp", "config", host, "--write", *flags], catch_exceptions=False)


@pytest.mark.parametrize(
    ("host", "file", "section"),
    [
        ("claude-code", ".mcp.json", "mcpServers"),
        ("codex", ".codex/config.toml", "mcp_servers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("gemini-cli", ".gemini/settings.json", "mcpServers"),
        ("vscode", ".vscode/mcp.json", "servers"),
    ],
)
def test_a_new_file_makes_the_project_the_root(project, host, file, section):
    assert str(project / file) in write(host).output
    entry = (tomllib if host == "codex" else json).loads((project / file).read_text())[section]["g6"]
    assert (entry["command"], entry["args"][-2:]) == (sys.executable, ["--root", str(project)])


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
@pytest.mark.parametrize(("host", "text"), [("vscode", VS_CODE), ("codex", CODEX)])
def test_every_line_of_the_file_is_kept_and_a_second_write_changes_nothing(project, host, text, saved):
    file = project / "settings"
    file.write_bytes(saved(text))
    write(host, "--file", "settings")
    once = file.read_bytes()
    lines = iter(once.splitlines(keepends=True))
    assert all(line in lines for line in saved(text).splitlines(keepends=True))
    assert b"g6.core.cli" in once
    write(host, "--file", "settings")
    assert file.read_bytes() == once


@pytest.mark.parametrize(
    ("host", "text", "parse"),
    [
        ("cursor", '{"mcpServers": {"g6": {"url": "u", "timeout": 9, "env": {"MY_KEY": "k"}}}}', json.loads),
        ("codex", '[mcp_servers.g6]\nurl = "u"\ntimeout = 9\nenv = { MY_KEY = "k" }\n', tomllib.loads),
        ("codex", 'mcp_servers = { g6 = { timeout = 9, env = { MY_KEY = "k" } } }\n', tomllib.loads),
    ],
)
def test_what_the_person_added_to_the_entry_stays(project, host, text, parse):
    (project / "settings").write_text(text)
    write(host, "--file", "settings", "--allow", "a.b")
    (servers,) = parse((project / "settings").read_text()).values()
    entry = servers["g6"]
    assert (entry["timeout"], entry["env"]["MY_KEY"], entry["env"]["G6_MCP_SENSITIVE"]) == (9, "k", "a.b")
    assert "url" not in entry


@pytest.mark.parametrize(
    ("host", "text", "cause"),
    [
        ("cursor", '{\n"a": 1\n"b": 2}', "line 3"),
        ("cursor", "[]", "the file does not hold"),
        ("cursor", '{"mcpServers": []}', "`mcpServers` does not hold"),
        ("cursor", "[" * 100_000, "left as it is"),
        ("codex", "a = ", "Invalid value"),
    ],
    ids=["comma", "list", "servers", "deep", "toml"],
)
def test_a_broken_file_is_left_as_it_is(project, host, text, cause):
    (project / "settings").write_text(text)
    with pytest.raises(Refusal, match=cause):
        write(host, "--file", "settings")
    assert (project / "settings").read_text() == text


KEYS = st.sampled_from(["servers", "g6", "//", '"}', ",]"])
VALUES = st.recursive(st.integers() | KEYS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(st.dictionaries(KEYS, st.dictionaries(KEYS, VALUES)), st.sampled_from([None, 2, "\t"]), VALUES)
def test_setting_a_value_changes_no_other(document, indent, value):
    text = json.dumps(document, indent=indent).replace("\n", " // note\n")
    expected = document | {"servers": document.get("servers", {}) | {"g6": value}}
    assert jsonc.loads(jsonc.with_value(text, ("servers", "g6"), value)) == expected
