import importlib
import json
import os
import shutil
import sys
import urllib.request
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import g6.navigator
from g6.core import Block, Case, ParamContract, get_registry
from g6.navigator import ACTS_BELOW_A2, NOT_CLEARED, card, check_plan, judge, shipped_authority
from g6.navigator.clearance import code_digest
from g6.navigator.faces.commands import authority
from support import depot as ops
from support.depot import findings, step
from support.loopback import loopback_server, send

pytestmark = pytest.mark.usefixtures("depot")

SHIPPED = Path(g6.navigator.__file__).with_name("authority.json")


def personal_file():
    return Path(os.environ["G6_HOME"], "authority.json")


def classes(*command):
    done = CliRunner().invoke(authority, [*command, "--json"], catch_exceptions=False)
    return {row["op"]: row["authority"] for row in json.loads(done.stdout)["ops"]}


def install(monkeypatch, op):
    monkeypatch.setitem(get_registry().components, "depot", Block("depot", "", ops=[op]))


def test_the_shipped_reading_is_what_measuring_gives_today(g6, tmp_path):
    fresh = tmp_path / "authority.json"
    done = g6("authority", "measure", "--output", fresh)
    assert done.returncode == 0, done.stdout
    refresh = "Run: g6 authority measure --output g6-navigator/src/g6/navigator/authority.json"
    # A change of code alone needs no new reading: the reading says that it has changed.
    shipped, measured = (
        [row | {"code_sha256": None} for row in json.loads(file.read_text())["rows"]]
        for file in (SHIPPED, fresh)
    )
    assert shipped == measured, refresh


def test_the_shipped_reading_admits_every_op_that_declares_cases():
    for name, component in get_registry().components.items():
        for op in component.known_ops.values():
            assert name == "depot" or not op.cases or judge(name, op.name) is None


def test_the_shipped_reading_answers_by_op():
    assert (
        shipped_authority("workforce", "run_tests") == shipped_authority()("workforce", "run_tests") == "A2"
    )
    assert shipped_authority("grounding", "check_claim") == shipped_authority("no", "such") == "A0"


@pytest.mark.parametrize(
    ("op", "held", "code"),
    [
        ("look", "A0", NOT_CLEARED),
        ("look", "A1", None),
        ("pack", "A0", NOT_CLEARED),
        ("pack", "A1", ACTS_BELOW_A2),
        ("pack", "A2", None),
        ("shout", "A1", ACTS_BELOW_A2),
        ("look", "trusted", NOT_CLEARED),
        ("look", None, NOT_CLEARED),
    ],
)
def test_reading_needs_a1_and_acting_a2(op, held, code):
    finding = judge("depot", op, lambda component, op: held)
    assert (finding and finding.code) == code


def test_a_finding_says_what_was_judged():
    finding = judge("depot", "pack", {("depot", "pack"): "A1"})
    assert (finding.authority, finding.effect, finding.needs) == ("A1", "local_write", "A2")


def test_an_op_can_be_judged_at_a_given_class():
    assert judge("depot", "pack", "A1").code == "G6_E_OP_ACTS_BELOW_A2"
    assert judge("depot", "pack", "A2") is None


def test_a_plugins_ops_are_a0_until_measured_and_the_shipped_ones_stay():
    plan = [step("look", item="tea"), step("pack", destination="x")]
    assert findings(check_plan(plan, allow=["depot"]).issues) == [(n, "OP_NOT_CLEARED", "op") for n in (0, 1)]
    assert classes("measure", "depot") == {
        "look": "A1",
        "pack": "A2",
        "quote": "A0",
        "unpack": "A0",
        "shout": "A0",
    }
    assert check_plan(plan, allow=["depot"]).valid
    assert judge("workforce", "run_tests") is None


def test_a_changed_contract_falls_to_a0_but_a_reworded_one_does_not(monkeypatch):
    classes("measure", "depot.look")
    install(monkeypatch, replace(ops.look, purpose="Other words."))
    assert judge("depot", "look") is None
    install(monkeypatch, replace(ops.look, parameters=ops.quote.parameters))
    assert judge("depot", "look").code == NOT_CLEARED


def test_a_given_contract_does_not_inherit_the_installed_ones_class():
    contracts = [ParamContract.from_schema("workforce", "run_tests", {}, effect="read")]
    assert judge("workforce", "run_tests", contracts=contracts).code == NOT_CLEARED


@pytest.mark.parametrize(
    "op",
    [
        replace(ops.look, cases=(*ops.look.cases, Case({"item": "tea"}, expect={"count": 4}))),
        replace(ops.look, cases=(Case({"item": "tea"}),)),
        replace(ops.pack, effect="read"),
    ],
    ids=["a wrong answer", "a case that expects nothing", "a read that writes"],
)
def test_what_earns_no_class(monkeypatch, op):
    install(monkeypatch, op)
    assert classes("measure", "depot") == {op.name: "A0"}


def test_measuring_is_offline_and_hides_the_persons_model(monkeypatch):
    requests, models = [], []
    monkeypatch.setenv("G6_MODEL", "a-paid-model")
    with loopback_server(lambda handler: (requests.append(handler.path), send(handler))) as port:

        def phones_home(params):
            models.append(os.environ.get("G6_MODEL"))
            urllib.request.urlopen(f"http://127.0.0.1:{port}/").close()
            return ops.look.handler(params)

        install(monkeypatch, replace(ops.look, handler=phones_home))
        assert classes("measure", "depot") == {"look": "A0"}
        assert (requests, models) == ([], [None])
        assert get_registry().invoke("depot", "look", {"item": "tea"}).ok
    assert models == [None, "a-paid-model"]


def test_the_persons_word_is_laid_over_the_shipped_reading_and_outlasts_measuring():
    classes("grant", "workforce.run_tests", "A0")
    classes("grant", "depot.quote", "A1")
    classes("measure", "depot")
    assert judge("workforce", "run_tests").code == NOT_CLEARED and judge("depot", "quote") is None


@pytest.mark.parametrize("text", ["{", "[]", '{"format": "g6-authority", "version": 2, "rows": []}'])
def test_a_damaged_reading_refuses_plans_rather_than_be_ignored(text):
    personal_file().write_text(text)
    assert findings(check_plan([step("quote")]).issues) == [(None, "NAV_READING_UNREADABLE", None)]


def test_a_stored_version_1_reading_opens():
    shutil.copy(Path(__file__).parent / "stored" / "authority-v1.json", personal_file())
    assert classes("show", "depot") == {
        "look": "A1",
        "pack": "A2",
        "quote": "A0",
        "unpack": "A0",
        "shout": "A2",
    }


def test_a_stored_reading_of_other_code_keeps_its_class():
    shutil.copy(Path(__file__).parent / "stored" / "authority-v1-code.json", personal_file())
    assert (card("depot", "look")["authority"], card("depot", "look")["code_changed"]) == ("A1", True)


def test_a_reading_says_when_any_file_of_the_ops_package_has_changed(monkeypatch, tmp_path):
    (package := tmp_path / "measured_depot").mkdir()
    shutil.copy(ops.__file__, package / "__init__.py")
    monkeypatch.syspath_prepend(tmp_path)
    install(monkeypatch, importlib.import_module(package.name).look)
    monkeypatch.setitem(sys.modules, package.name, sys.modules.pop(package.name))

    def shown():
        code_digest._digest_of.cache_clear()
        return " ".join(CliRunner().invoke(authority, ["show", "depot"]).stdout.split())

    classes("measure", "depot")
    assert "A1" in shown() and "has changed" not in shown()
    (package / "engine.py").write_text("LIMIT = 2")
    assert "A1" in shown() and "its code has changed" in shown()
    classes("measure", "depot")
    assert "has changed" not in shown() and "code_changed" not in card("depot", "look")
