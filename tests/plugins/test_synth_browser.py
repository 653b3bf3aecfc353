import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache
from http.client import HTTPConnection
from random import Random
from urllib.parse import urlencode

import psutil
import pytest
from g6_synth_browser.actions import Revisit, Solution, Submit
from g6_synth_browser.generators import GENERATORS
from g6_synth_browser.judging import answer_problem
from g6_synth_browser.outcomes import Outcome, trials
from g6_synth_browser.service import Browser
from g6_synth_browser.site.model import Site
from g6_synth_browser.site.pages import Request, respond
from g6_synth_browser.site.server import SiteServer, StoredSite
from g6_synth_browser.visitor import Visitor
from hypothesis import given, settings
from hypothesis import strategies as st

from g6.core import Refusal
from support.loopback import loopback_server, send
from support.programs import G6, REPOSITORY, need
from synth import generate_tasks
from synth.content import Content
from synth.generators import Discard
from synth.rl import Environment, find_tasks
from synth.selfcheck import self_check
from synth.service import share_done

BY_KEY = {generator.key: generator for generator in GENERATORS}
STORED = REPOSITORY / "tests" / "plugins" / "stored" / "browser-task-1"


def blueprint(key, seed=0, difficulty="standard"):
    rng = Random(seed)
    return BY_KEY[key].at(difficulty).blueprint(Content(rng), rng)


@cache
def site_of(key):
    return blueprint(key).state


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    root = tmp_path_factory.mktemp("sites")
    generate_tasks(root, n=len(BY_KEY), seed=3, types=list(BY_KEY), difficulty="easy", use_llm=False, jobs=1)
    return root


@pytest.fixture
def browser(node_modules, monkeypatch):
    need("chromium")
    monkeypatch.setenv("G6_PLAYWRIGHT_SERVER", str(node_modules / "@playwright" / "mcp"))


@pytest.mark.parametrize("difficulty", ["easy", "standard", "hard"])
@pytest.mark.parametrize("key", BY_KEY)
def test_every_generator_passes_its_self_check_and_follows_its_seed(key, difficulty):
    made = blueprint(key, 1, difficulty)
    draft = self_check(Browser(), made, None)
    assert len(made.near_misses) >= 2
    assert draft.wrong_rejected > 10
    assert made == blueprint(key, 1, difficulty) != blueprint(key, 2, difficulty)


@pytest.mark.parametrize(
    ("key", "sound", "lenient", "caught"),
    [
        ("web_table_report", 'rpartition("</answer>")', 'partition("</answer>")', "taken back"),
        (
            "web_table_report",
            "if sorted(label for label, _ in lines) != sorted(",
            "if set(dict(lines)) != set(",
            "two lines",
        ),
        (
            "web_ticket_triage",
            "if len(found) != len(expected):",
            "found = [r for r in found if r['ID'] in known]\n    if False:",
            "doubled",
        ),
        ("web_form_wizard", "new(expected) == new(found)", "True", "a wrong value"),
    ],
)
def test_the_self_check_catches_a_lenient_verifier(key, sound, lenient, caught):
    made = blueprint(key)
    assert sound in made.verifier
    with pytest.raises(Discard, match=f"accepted a wrong answer: .*{caught}"):
        self_check(Browser(), replace(made, verifier=made.verifier.replace(sound, lenient)), None)


@pytest.mark.parametrize("key", BY_KEY)
def test_a_partial_reward_is_full_only_for_the_solution_and_no_cheat_raises_it(key):
    made = blueprint(key)
    site, solved = made.state, Outcome.of(made.state, made.solution)

    def share(outcome):
        return share_done(Outcome(site.tables).facts(site), solved.facts(site), outcome.facts(site))

    shares = {
        trial.kind: share(trial.outcome) for trial in trials(site, made.solution) if not trial.should_pass
    }
    shares |= {kind: share(Outcome.of(site, miss)) for kind, miss in made.near_misses.items()}
    assert (share(solved), shares["doing nothing"]) == (1, 0)
    assert max(shares.values()) < 1
    if made.solution.answer:
        assert shares["two lines for one value"] <= shares["a line missing from the answer"]


@pytest.mark.parametrize(
    ("said", "passes"),
    [("$1,200.5", True), ("1200.500", True), ("1.200,50", False), ("12,00.50", False), ("1e999999", False)],
)
def test_a_number_may_be_written_in_the_usual_ways(said, passes):
    messages = [{"role": "assistant", "content": f"<answer>\ntotal | {said}\n</answer>"}]
    assert (answer_problem({"Total": "1200.50"}, messages) is None) == passes


def test_a_solution_cannot_use_a_page_that_it_was_never_shown():
    site = blueprint("web_ticket_triage").state
    with pytest.raises(Refusal, match="doesn't offer"):
        Visitor(site).do([Revisit(path=f"/tickets/{site.tables['tickets'][0]['ID']}")])


def test_a_form_stores_nothing_until_every_step_is_valid():
    made = blueprint("web_form_wizard")
    valid = Outcome.of(made.state, made.solution).tables["bookings"][0]
    tables = made.state.fresh_tables()
    page = respond(made.state, tables, Request("/book", posted={**valid, "Phone": "555-0100", "stage": "4"}))
    assert ("Give ten digits" in page.html, "step 1 of 3" in page.html, tables["bookings"]) == (
        True,
        True,
        [],
    )


def test_private_records_need_their_own_account():
    site = blueprint("web_account_update").state
    (name, password), *_ = site.passwords.items()
    tables = site.fresh_tables()
    others = next(parcel for parcel in tables["parcels"] if parcel["Account"] != name)

    def log_in(password):
        return respond(
            site, tables, Request("/login", posted={"Username": name, "Password": password})
        ).cookie

    def edit(cookie):
        return respond(site, tables, Request(f"/parcels/{others['ID']}", cookie, {"Address": "1 New Road"}))

    assert log_in("wrong") is None
    assert (edit("").location, edit(log_in(password)).status, tables) == ("/login", 404, site.tables)


@settings(max_examples=60)
@given(
    key=st.sampled_from(["web_form_wizard", "web_search_trail", "web_account_update"]),
    path=st.sampled_from(["/", "/book", "/staff", "/inbox/", "/login", "//[", "/parcels"]),
    name=st.sampled_from(["page", "stage", "Search", "Full name", "Username"]),
    text=st.text(max_size=8),
)
def test_any_request_gets_a_page_in_which_its_text_stays_text(key, path, name, text):
    site = site_of(key)
    typed = f'"><script>{text}'
    for request in (
        Request(f"{path}?{name}={typed}", cookie=text),
        Request(path + text, posted={name: typed}),
    ):
        response = respond(site, site.fresh_tables(), request)
        assert response.status in (200, 303, 404)
        assert "<script>" not in response.html


def test_a_damaged_site_is_named(written, tmp_path):
    shutil.copytree(written, tmp_path, dirs_exist_ok=True)
    (task,) = find_tasks(tmp_path, "web_table_report")
    task.environment.write_text(json.dumps({**json.loads(task.environment.read_text()), "tables": {}}))
    with pytest.raises(Refusal, match=r"site\.json is damaged.*needs the table"):
        Environment(task)


@pytest.mark.parametrize(("missing", "named"), [("node", "Node.js"), ("chromium", "Chromium")])
def test_a_missing_program_is_named_before_any_attempt(g6, written, tmp_path, missing, named):
    for program in {"node", "chromium"} - {missing}:
        (tmp_path / program).symlink_to(sys.executable)
    done = g6("synth", "solve", "--dir", written, env={"PATH": tmp_path})
    assert (done.returncode, named in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_the_stored_task_is_judged_as_mcpmark_runs_it_and_then_reset(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "task")
    stored = StoredSite(
        Site.model_validate_json((folder / "site.json").read_bytes()), folder / ".site-state.json"
    )
    solution = Solution.model_validate_json((folder / "solution.json").read_bytes())
    order = next(
        step.values for step in solution.actions if isinstance(step, Submit) and "Units" in step.values
    )
    server = SiteServer(stored)
    server.start()
    connection = HTTPConnection("127.0.0.1", server.server_port)
    connection.request("POST", "/order", urlencode({**order, "stage": "2"}), {"Host": stored.site.host})
    assert b"Your reference is" in connection.getresponse().read()
    server.stop()
    (tmp_path / "messages.json").write_text(
        json.dumps([{"role": "assistant", "content": solution.last_words}])
    )

    def verify():
        env = {"MCP_MESSAGES": str(tmp_path / "messages.json")}
        return subprocess.run([sys.executable, folder / "verify.py"], env=env, capture_output=True).stdout

    assert [verify(), verify()] == [b"PASS\n", b"FAIL: nothing was submitted on the site.\n"]


@pytest.mark.slow
def test_gold_passes_through_the_real_browser_and_is_audited_and_exported(g6, browser, written, tmp_path):
    shutil.copytree(written, tmp_path, dirs_exist_ok=True)
    chosen = ["--tasks", "web_form_wizard", "--tasks", "web_account_update", "--tasks", "web_table_report"]
    for command in (
        ["solve", *chosen],
        ["report"],
        ["export", "--plain-results"],
        ["audit", "web_best_offer"],
    ):
        done = g6("synth", *command, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    row = json.loads((tmp_path / "dataset" / "test.jsonl").read_text())
    assert row["messages"][2]["tool_calls"][0]["function"]["name"] == "browser_navigate"


@pytest.mark.slow
def test_the_browser_reaches_its_own_site_and_nothing_else(browser, written, tmp_path):
    first, second = find_tasks(written, ["web_search_trail", "web_best_offer"])
    own, other = (Site.model_validate_json(task.environment.read_bytes()) for task in (first, second))
    (tmp_path / "outside.txt").write_text("private words")
    reached = []

    with (
        loopback_server(lambda handler: (reached.append(1), send(handler))) as port,
        Environment(first) as attempt,
    ):

        def call(tool, **arguments):
            return attempt.call(f"browser_{tool}", arguments, plain=True)

        elsewhere = f"http://127.0.0.1:{port}/"
        for address in (elsewhere, f"http://localhost:{port}/", other.address):
            assert "403" in call("navigate", url=address) + call("snapshot")
        call("tabs", action="new", url=elsewhere, isolatedContext="fresh")
        assert own.title in call("navigate", url=own.address)
        call("evaluate", function=f"() => fetch('{elsewhere}', {{mode: 'no-cors'}}).catch(String)")
        for scheme in ("file://", "view-source:file://"):
            assert "must start with http" in call("navigate", url=f"{scheme}{tmp_path}/outside.txt")
        assert "denied" in call("snapshot", filename=str(tmp_path / "written.txt"))
        assert "_meta" in call("snapshot", filename="written.txt", _meta={"cwd": str(tmp_path)})
        assert "not found" in call("run_code_unsafe", code="async () => 1")
        assert not any("unsafe" in tool["function"]["name"] for tool in attempt.tools)
        assert attempt.score(answer="Done.", partial=True).reward == 0

        attempt.reset(second)
        assert "403" in call("navigate", url=own.address) + call("snapshot")
    assert (reached, list(tmp_path.iterdir())) == ([], [tmp_path / "outside.txt"])


@pytest.mark.slow
def test_a_browser_that_cannot_start_is_not_the_agents_failure(browser, written, monkeypatch):
    monkeypatch.setenv("G6_CHROMIUM", "false")
    with Environment(find_tasks(written)[0]) as attempt, pytest.raises(Refusal, match="did not start"):
        attempt.call("browser_snapshot", {})


@pytest.mark.slow
def test_a_script_that_never_ends_is_the_agents_error_and_not_an_outage(browser, written):
    with Environment(find_tasks(written)[0]) as attempt:
        shown = attempt.call("browser_evaluate", {"function": "() => new Promise(() => {})"}, plain=True)
        assert "did not answer in time" in shown
        assert "about:blank" in attempt.call("browser_snapshot", {})


@pytest.mark.slow
def test_a_kill_leaves_no_browser_or_server(browser, written):
    solving = psutil.Popen([G6, "synth", "solve", "--dir", written, "--jobs", "1"], stderr=subprocess.DEVNULL)
    started = []
    while solving.poll() is None and not any("--type=renderer" in command_of(each) for each in started):
        time.sleep(0.1)
        started = solving.children(recursive=True)
    solving.kill()
    assert solving.wait() == -9
    deadline = time.monotonic() + 60
    while any(map(command_of, started)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert list(filter(None, map(command_of, started))) == []


def command_of(process):
    """Empty for a process that has ended."""
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""
