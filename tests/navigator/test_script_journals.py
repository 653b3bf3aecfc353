import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from g6.core import Call, get_registry
from g6.navigator import run_script
from support.depot import cleared

pytestmark = pytest.mark.usefixtures("depot")

SCRIPT = """\
import depot
heard = []
for item in ["tea", "nothing", "rice"]:
    try:
        heard.append(depot.look(item=item)["count"])
    except RuntimeError:
        print("no", item)
    depot.shout(item=item)
heard
"""


class Killed(BaseException):
    pass


class Recorder:
    """The registry as an executor. It notes each call, and dies just after the one numbered `dies_at`."""

    def __init__(self, dies_at=None):
        self.calls, self.dies_at = [], dies_at

    def __call__(self, component, op, args):
        self.calls.append((op, args.get("item")))
        if len(self.calls) - 1 == self.dies_at:
            raise Killed
        return get_registry().invoke(component, op, args)


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "run.jsonl"


def run(journal, executor, script=SCRIPT, **options):
    return run_script(script, executor, authority=cleared, allow=["depot"], journal=journal, **options)


def test_a_finished_script_is_replayed_with_its_caught_refusals_and_its_printing(journal):
    first, again = run(journal, Recorder()), run(journal, Recorder())
    assert (again.value, again.printed) == (first.value, first.printed) == ([3, 4], "no nothing\n")
    assert first.executed and not again.executed


def test_an_unknown_outcome_stops_the_script_which_cannot_catch_it(journal):
    script = "import depot\ntry:\n    depot.shout()\nexcept BaseException:\n    depot.shout(again=True)"
    with pytest.raises(Killed):
        run(journal, Recorder(dies_at=0), script)
    stopped = run(journal, Recorder(), script)
    assert stopped.warning_card["code"] == "G6_E_NAV_OUTCOME_UNKNOWN" and not stopped.executed

    cut_off = {"completion_state": "blocked-escalated", "outcome_unknown": True}
    retried = run(journal, lambda *call: cut_off, script, on_unknown="retry")
    assert len(retried.runs) == 1 and "may have acted" in retried.warning_card["message"]
    assert run(journal, Recorder(), script).warning_card["code"] == "G6_E_NAV_OUTCOME_UNKNOWN"


@settings(max_examples=8)
@given(deaths=st.lists(st.integers(0, 3), max_size=4))
def test_however_often_it_is_killed_each_acting_call_is_made_once(tmp_path_factory, deaths):
    journal, calls = tmp_path_factory.mktemp("run") / "run.jsonl", []
    for dies_at in [*deaths, None]:
        executor = Recorder(dies_at)
        try:
            if (result := run(journal, executor)).warning_card["code"] == "G6_E_NAV_OUTCOME_UNKNOWN":
                result = run(journal, executor, on_unknown="skip")
        except Killed:
            pass
        calls += executor.calls
    assert [item for op, item in calls if op == "shout"] == ["tea", "nothing", "rice"]
    assert result.completion_state == "qualified-draft"


def test_retrying_one_call_does_not_repeat_one_that_was_skipped_before(journal):
    for dies_at in (1, 1):
        with pytest.raises(Killed):
            run(journal, Recorder(dies_at), on_unknown="skip")
    executor = Recorder()
    assert run(journal, executor, on_unknown="retry").value == [3, 4]
    assert executor.calls == [("shout", "nothing"), ("look", "rice"), ("shout", "rice")]


def test_the_call_that_ended_a_run_may_be_mended(journal):
    script = 'import depot\ndepot.shout()\ndepot.look(item="nothing")["count"]'
    assert run(journal, Recorder(), script).warning_card["code"] == "G6_E_NAV_STEP_FAILED"
    executor = Recorder()
    assert run(journal, executor, script.replace("nothing", "tea")).value == 3
    assert executor.calls == [("look", "tea")]


@pytest.mark.parametrize("other", [SCRIPT.replace('"rice"', '"oats"'), SCRIPT.replace(', "rice"', "")])
def test_another_scripts_journal_is_refused_before_any_call(journal, other):
    run(journal, Recorder())
    result = run(journal, Recorder(), other, rollback=True)
    assert result.warning_card["code"] == "G6_E_NAV_JOURNAL_UNUSABLE"
    assert not result.executed and result.rollback is None and result.value is None


def test_a_finished_write_does_not_fail_its_own_precondition_on_resuming(journal, tmp_path):
    script = f"import depot\ndepot.pack(destination={str(tmp_path / 'box')!r}, dry_run=False)"
    assert [run(journal, None, script, call=Call()).completion_state for _ in "12"] == ["qualified-draft"] * 2


def test_a_stored_journal_of_a_rolled_back_script_resumes(journal):
    shutil.copy(Path(__file__).parent / "stored" / "journal-script-v1.jsonl", journal)
    executor = Recorder()
    assert run(journal, executor).value == [3, 4]
    assert executor.calls == [("look", "rice"), ("shout", "rice")]
