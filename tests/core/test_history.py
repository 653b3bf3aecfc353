import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from g6.core import Block, Call, Code, Output, Params, Refusal, op
from g6.core.history import entries, record_of
from g6.core.kernel import ledger
from g6.core.testing import check_block
from support.mcp_session import mcp_session

SECRET = "sk-never-in-the-ledger"
BURNT = "G6_E_BURNT"


class Order(Params):
    recipe: str


class Cake(Output):
    cake_id: str
    recipe: str
    tasted: list[str]


@op(
    effect="read",
    example={"recipe": "a"},
    subject="cake_id",
    checks_run=lambda reply: reply.get("tasted", ()),
)
def bake(params: Order) -> Cake:
    """Bake."""
    if params.recipe.startswith("burn"):
        raise Refusal(BURNT, f"{params.recipe} burnt", fields={"tasted": ["crust"]})
    return Cake(cake_id=f"cake-{len(params.recipe)}", recipe=params.recipe, tasted=["crust", "crumb"])


@op(effect="read", example={"recipe": "a"}, checks_run=lambda reply: reply["absent"])
def fry(params: Order) -> Cake:
    """Fry."""
    return Cake(cake_id="", recipe="", tasted=[])


KITCHEN = Block("kitchen", "Cakes.", ops=[bake, fry])


def recorded_bytes():
    ledger.flush()
    return b"".join(file.read_bytes() for file in ledger.segments(ledger.folder()))


def test_a_call_is_recorded_with_its_code_and_checks_and_none_of_its_text():
    KITCHEN.invoke("bake", {"recipe": SECRET})
    KITCHEN.invoke("bake", {"recipe": f"burn {SECRET}"})
    KITCHEN.invoke("bake", {SECRET: 1})
    KITCHEN.invoke(SECRET)
    assert [(call.op, call.code, call.ok, call.checks) for call in entries()] == [
        ("kitchen.bake", "G6_E_DRAFT", True, ["crust", "crumb"]),
        ("kitchen.bake", BURNT, False, ["crust"]),
        ("kitchen.bake", "G6_E_INPUT_VALIDATION", False, []),
    ]
    assert SECRET.encode() not in recorded_bytes()


def test_an_outcome_joins_the_call_that_made_its_subject_or_the_ops_last():
    for recipe in ("a", "bb", "burn"):
        KITCHEN.invoke("bake", {"recipe": recipe})
    Call().record_outcome(Code("G6_E_EATEN", "Gone."), subject="cake-1")
    Call().record_outcome("G6_E_MEAL_FAILED", op="kitchen.bake", step=2)
    later = [[(each.code, each.step) for each in call.outcomes] for call in entries("kitchen")]
    assert later == [[("G6_E_EATEN", None)], [], [("G6_E_MEAL_FAILED", 2)]]
    record = record_of("kitchen", "bake")
    assert (record.calls, record.refusals) == (3, {BURNT: 1})
    assert record.outcomes == {"G6_E_EATEN": 1, "G6_E_MEAL_FAILED": 1}
    assert record_of("kitchen", "bak") is None


def test_the_ledger_never_fails_a_call(tmp_path, monkeypatch):
    assert KITCHEN.invoke("fry", {"recipe": "a"}).ok
    (tmp_path / "file").touch()
    monkeypatch.setenv("G6_HOME", str(tmp_path / "file"))
    assert KITCHEN.invoke("bake", {"recipe": "a"}).ok
    Call().record_outcome(BURNT, subject="cake-1")
    assert entries() == []


def test_conformance_cases_are_not_recorded():
    check_block(KITCHEN)
    assert entries() == []


def test_the_oldest_calls_are_dropped_at_the_bound(monkeypatch):
    monkeypatch.setattr(ledger, "SEGMENT_BYTES", 1000)
    for length in range(100):
        KITCHEN.invoke("bake", {"recipe": "a" * length})
        ledger.flush()
    kept = recorded_bytes()
    assert 3000 < len(kept) < 5000
    assert kept.endswith(b'"cake-99"}\n')


def test_a_stored_ledger_opens_past_a_torn_line():
    shutil.copytree(Path(__file__).with_name("stored") / "history-1", ledger.folder())
    preview, undo = entries()
    assert (preview.time.isoformat(), preview.seconds) == ("2026-12-25T17:00:00+00:00", 0.25)
    assert ([each.code for each in preview.outcomes], undo.ok) == (["G6_E_EDIT_UNDONE"], True)


def test_processes_that_write_at_once_lose_no_row():
    script = (
        "from g6.core.kernel import ledger\n"
        "for _ in range(2000): ledger.record_call('a.b', 'G6_E_DRAFT', True, 0.005)"
    )
    for writer in [subprocess.Popen([sys.executable, "-c", script]) for _ in range(3)]:
        assert writer.wait() == 0
    assert record_of("a", "b").calls == 6000


def test_the_command_lists_sums_exports_and_switches_off(g6):
    parse = "invoke", "meta_programming", "parse", "--args", '{"source": "x"}'
    g6(*parse)
    g6(*parse, env={"G6_HISTORY": "OFF"})
    KITCHEN.invoke("bake", {"recipe": "burn"})
    ledger.flush()
    assert "meta_programming.parse" in g6("history").stdout
    assert f"1 {BURNT}" in g6("history", "--summary", "kitchen").stdout
    exported = [json.loads(line)["op"] for line in g6("history", "--jsonl").stdout.splitlines()]
    assert exported == ["meta_programming.parse", "kitchen.bake"]
    assert "is off" in g6("history", "--off", "--clear").stdout
    KITCHEN.invoke("bake", {"recipe": "a"})
    assert entries() == []
    g6("history", "--on")
    KITCHEN.invoke("bake", {"recipe": "a"})
    assert len(entries()) == 1


def test_a_running_server_records_the_op_once_and_keeps_the_ledger_from_its_client():
    home = Path(os.environ["G6_HOME"])
    with mcp_session("--root", home.parent) as session:
        session.invoke("meta_programming", "parse", {"source": "x"})
        deadline = time.monotonic() + 30
        while not entries():
            assert time.monotonic() < deadline
        assert [call.op for call in entries()] == ["meta_programming.parse"]
        reply = session.invoke(
            "meta_programming", "parse", {"path": str(ledger.segments(ledger.folder())[0])}
        )
    assert reply["warning_card"]["code"] == "G6_E_PATH_OUTSIDE_ROOTS"


@pytest.mark.parametrize("flags", [["--off", "kitchen"], ["--limit", "0"]])
def test_a_senseless_request_is_a_wrong_call(g6, flags):
    assert g6("history", *flags).returncode == 2
