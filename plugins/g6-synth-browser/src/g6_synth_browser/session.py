"""Attempts at browser tasks. Each has a site server, a Playwright server and a browser of its own."""

import json
from collections.abc import Mapping
from typing import Any

from g6.core import Refusal
from g6_synth_browser.actions import Solution
from g6_synth_browser.chromium import server_command
from g6_synth_browser.codes import CHROMIUM_MISSING
from g6_synth_browser.gold import gold_script
from g6_synth_browser.judging import STATE_VARIABLE, last_words
from g6_synth_browser.outcomes import Outcome
from g6_synth_browser.site.model import Site
from g6_synth_browser.site.server import SiteServer, StoredSite
from g6_synth_browser.task_files import read_as
from synth.service import Script, ServerCommand, Session, Verdict, run_verifier, share_done


class BrowserSession(Session):
    def __init__(self) -> None:
        super().__init__()
        self._server: SiteServer | None = None
        self._browser_started = False

    def provision(self) -> None:
        self._stop_site()
        # Beside `root`, where the agent's tools can't write.
        self._stored = StoredSite(read_as(Site, self.task.environment), self.root.with_name("state.json"))
        self._browser_started = False

    def command(self) -> ServerCommand:
        if self._server is None:
            self._server = SiteServer(self._stored)
            self._server.start()
        return server_command(self.root, self.root.with_name("browser"), self._server.server_port)

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        if not self._browser_started:
            self._start_browser()
        return super().call(name, arguments)

    def verify(self, trajectory: bytes) -> Verdict:
        return run_verifier(self.task, self.root, trajectory, {STATE_VARIABLE: str(self._stored.state)})

    def gold(self) -> Script:
        return gold_script(self._stored.site, read_as(Solution, self.task.solution_file))

    def progress(self, trajectory: bytes) -> float:
        site = self._stored.site
        solved = Outcome.of(site, read_as(Solution, self.task.solution_file))
        found = Outcome(self._stored.tables(), last_words(json.loads(trajectory)))
        return share_done(Outcome(site.tables).facts(site), solved.facts(site), found.facts(site))

    def close(self) -> None:
        super().close()
        self._stop_site()

    def _start_browser(self) -> None:
        """The server reports a browser that can't start as a tool's error, which would fail the agent."""
        shown = super().call("browser_tabs", {"action": "list"})
        if shown.startswith("Error") or json.loads(shown)["isError"]:
            advice = "Check that Chromium runs with --headless, or name another in G6_CHROMIUM."
            raise Refusal(CHROMIUM_MISSING, f"Chromium did not start: {shown[:600]}", next=advice)
        self._browser_started = True

    def _stop_site(self) -> None:
        if self._server:
            self._server.stop()
        self._server = None
