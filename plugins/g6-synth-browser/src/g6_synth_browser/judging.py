"""Judges the site's stored tables, and the answer in the agent's last message."""

import json
import os
import re
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

Records = list[dict[str, str]]
STATE_VARIABLE = "G6_SITE_STATE"
SERVED_STATE = ".site-state.json"


def last_words(messages: list[dict[str, Any]]) -> str:
    for message in reversed(messages):
        if message.get("role") == "assistant":
            content = message.get("content") or ""
            text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
            return text.rpartition("</think>")[2]
    return ""


def answer_lines(text: str) -> list[tuple[str, str]]:
    """The labels and values of the last answer block, as they are compared."""
    block, closed, _ = text.lower().rpartition("</answer>")
    _, opened, body = block.rpartition("<answer>")
    lines = [line.partition("|") for line in body.splitlines() if line.strip()] if opened and closed else []
    return [(comparable(label), comparable(value)) for label, _, value in lines]


def comparable(text: str) -> str:
    """Letter case and spacing don't count, and `$1,200.50` is `1200.5`."""
    text = " ".join(text.lower().split())
    if re.fullmatch(r"\$?([0-9]{1,15}|[0-9]{1,3}(,[0-9]{3}){1,4})(\.[0-9]{1,9})?", text):
        return f"{Decimal(re.sub('[$,]', '', text)).normalize():f}"
    return text


def answer_problem(expected: dict[str, str], messages: list[dict[str, Any]]) -> str | None:
    lines = answer_lines(last_words(messages))
    if not lines:
        return "the last message has no <answer> block"
    if sorted(label for label, _ in lines) != sorted(map(comparable, expected)):
        return f"the answer must have one line for each of: {', '.join(expected)}"
    wrong = [
        label for label, value in expected.items() if dict(lines)[comparable(label)] != comparable(value)
    ]
    return f"the answer is wrong for: {', '.join(wrong)}" if wrong else None


def table_problem(name: str, expected: Records, found: Records) -> str | None:
    """An expected record with no ID is a new one, which may have any."""
    known = {record["ID"]: record for record in expected if "ID" in record}
    by_id = {record["ID"]: record for record in found}
    if len(found) != len(expected):
        return f"`{name}` should have {len(expected)} record(s), and has {len(found)}"
    for key, record in known.items():
        if wrong := [label for label, value in record.items() if by_id.get(key, {}).get(label) != value]:
            return f"{key} in `{name}` is wrong in: {', '.join(wrong)}"

    def new(records: Records) -> Counter[frozenset[tuple[str, str]]]:
        others = [record for record in records if record.get("ID") not in known]
        return Counter(frozenset(item for item in record.items() if item[0] != "ID") for record in others)

    return None if new(expected) == new(found) else f"a new record of `{name}` has wrong values"


def problem(
    expected_tables: dict[str, Records],
    expected_answer: dict[str, str],
    tables: dict[str, Records] | None,
    messages: list[dict[str, Any]],
) -> str | None:
    for name, expected in expected_tables.items():
        if tables is None:
            return "nothing was submitted on the site"
        if found := table_problem(name, expected, tables[name]):
            return found
    return answer_problem(expected_answer, messages) if expected_answer else None


def main(expected_tables: dict[str, Records], expected_answer: dict[str, str]) -> None:
    state = Path(os.environ.get(STATE_VARIABLE) or Path(__file__).with_name(SERVED_STATE))
    tables = json.loads(state.read_bytes()) if state.exists() else None
    if STATE_VARIABLE not in os.environ:
        # MCPMark resets nothing between attempts, and `g6 sites` starts afresh when this file is gone.
        state.unlink(missing_ok=True)
    messages = json.loads(Path(os.environ["MCP_MESSAGES"]).read_bytes()) if expected_answer else []
    found = problem(expected_tables, expected_answer, tables, messages)
    print(f"FAIL: {found}." if found else "PASS")
    sys.exit(1 if found else 0)
