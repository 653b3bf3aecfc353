"""The browser as a `Service`."""

import hashlib
import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from g6_synth_browser.actions import Solution
from g6_synth_browser.chromium import find_chromium, server_program
from g6_synth_browser.container import container_for
from g6_synth_browser.judging import STATE_VARIABLE
from g6_synth_browser.outcomes import Outcome, Trial, trials
from g6_synth_browser.session import BrowserSession
from g6_synth_browser.site.model import Site
from g6_synth_browser.task_files import SITE_FILE, read_as
from synth.blueprint import Blueprint
from synth.service import (
    Container,
    Finding,
    Judgement,
    Rendering,
    Service,
    Session,
    Task,
    node_program,
    run_verifier,
    scratch_folder,
)


class Browser(Service):
    name = "playwright"
    state_file = SITE_FILE

    def render(self, blueprint: Blueprint[Site, Solution]) -> Rendering:
        site = blueprint.state
        text = site.model_dump_json(indent=1) + "\n"
        return Rendering(
            files={SITE_FILE: text, self.solution_file: blueprint.solution.model_dump_json(indent=1) + "\n"},
            state="\n".join([site.address, *(f"  {page.path}  {page.title}" for page in site.pages)]),
            fingerprint=hashlib.sha256(text.encode()).hexdigest(),
        )

    def examine(self, blueprint: Blueprint[Site, Solution], handle: None) -> Iterator[Finding]:
        site = blueprint.state
        # The verifier is this package's `judging` module and constants, so it needs no sandbox.
        verifier: dict[str, Any] = {"__name__": "verify"}
        exec(blueprint.verifier, verifier)
        own = [
            Trial(kind, should_pass, Outcome.of(site, solution))
            for should_pass, named in ((False, blueprint.near_misses), (True, blueprint.valid_variants))
            for kind, solution in named.items()
        ]
        for trial in chain(trials(site, blueprint.solution), own):
            ending = trial.outcome
            problem = verifier["problem"](
                verifier["TABLES"], verifier["ANSWER"], ending.tables, ending.messages
            )
            yield Finding(trial.kind, trial.detail, trial.should_pass, Judgement(not problem, problem or ""))

    def audit(self, task: Task, solved: Path | None) -> Iterator[Finding]:
        site, solution = read_as(Site, task.require_environment()), read_as(Solution, task.solution_file)
        with scratch_folder() as scratch:
            root, state = scratch / "workspace", scratch / "state.json"
            root.mkdir()
            for trial in trials(site, solution):
                state.write_text(json.dumps(trial.outcome.tables))
                messages = json.dumps(trial.outcome.messages).encode()
                verdict = run_verifier(task, root, messages, {STATE_VARIABLE: str(state)})
                yield Finding(trial.kind, trial.detail, trial.should_pass, Judgement.of(verdict))

    def require_server(self, server: str | Path | None) -> None:
        node_program()
        find_chromium()
        server_program()

    def container(self, task: Task) -> Container:
        return container_for(task)

    def open_session(self, server: str | Path | None) -> Session:
        return BrowserSession()
