"""The run of the tests before an edit: each outcome, and all that was observed. It knows no edit or name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from g6.code.meta_programming.codes import EDIT_STALE
from g6.code.meta_programming.evidence.codes import EDIT_TESTS_DID_NOT_RUN
from g6.code.meta_programming.evidence.copying import Original
from g6.code.meta_programming.evidence.observer.places import UNOBSERVED
from g6.code.meta_programming.evidence.testbed import SuiteRun, Testbed
from g6.code.meta_programming.syntax.source import fewer_collections
from g6.code.meta_programming.workspace.edit import Edit
from g6.core import Refusal
from g6.core.files import write_atomically
from g6.core.keys import g6_home
from g6.core.sandbox import Isolation
from g6.core.sandbox.project_tests import file_of, is_in_project
from g6.core.sandbox.suites import Verdict

SHARED = -1
"""In place of a test's number: work outside any test, such as imports and fixtures of wider scope."""
KEPT_RECORDINGS = 16
_DENIED = re.compile(r"PermissionError|Operation not permitted|Permission denied")
_NO_SANDBOX = "The sandbox allows no socket, and no writing outside the copy; `--no-sandbox` turns it off."


class Sighting(NamedTuple):
    """An object that a place's name was applied to, or a function that it was passed to as a keyword."""

    through: str
    """The call that looked the name up, where that is not the place itself."""
    label: str
    homes: tuple[str, ...]
    holds: Literal["itself", "lacks", "forwards"]


class Recording(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    tests: list[Verdict]
    deselected: list[str]
    seconds: float
    isolation: Isolation
    loaded: set[str]
    """The files that were imported from the copy, with probes."""
    imported_elsewhere: dict[str, str]
    ran: dict[str, list[int]]
    """The numbers of the tests that entered each function or block, or opened each file."""
    sightings: dict[str, list[Sighting]]

    @property
    def passed(self) -> list[str]:
        return [test.name for test in self.tests if test.outcome == "passed"]

    @property
    def failed(self) -> list[Verdict]:
        return [test for test in self.tests if test.outcome in ("failed", "error", "not_run")]

    @property
    def blocked(self) -> list[Verdict]:
        """The failures that look like the sandbox's doing."""
        is_confined = self.isolation.level in ("os", "partial")
        return [test for test in self.failed if is_confined and _DENIED.search(test.message)]


@fewer_collections()
def kept_recording(bed: Testbed, edits: Sequence[Edit] = ()) -> Recording | None:
    """An earlier call's, if nothing has changed since."""
    with suppress(OSError, ValidationError):
        file = _file_for(bed, edits)
        recording = Recording.model_validate_json(file.read_bytes())
        file.touch()
        return recording
    return None


def record(bed: Testbed, edits: Sequence[Edit] = ()) -> Recording:
    """Runs the tests, and keeps the result. Refuses if they don't finish, or if all of them fail."""
    file = _file_for(bed, edits)
    observed = run = bed.run("Observing the tests", edits, observing=True, only=bed.tests)
    # Probes can upset a test, as one that counts references, so what failed gets a run without them.
    tests = dict(run.tests)
    failed = [name for name, test in tests.items() if test.outcome in ("failed", "error", "not_run")]
    failed = [name for name in failed if not _DENIED.search(tests[name].message)]
    if run.problem or not all(is_in_project(bed.root, name) for name in failed):
        run = bed.run("Running the tests unobserved", edits, only=bed.tests)
        tests = run.tests
    elif failed:
        others = [*(tests.keys() - failed), *run.deselected]
        again = bed.run("Running failed tests again", edits, files=[*map(file_of, failed)], without=others)
        if not again.problem:
            tests = {name: test for name, test in tests.items() if name not in failed} | again.tests
    # Between two steps of one edit the tests may well fail. They then show nothing, and refuse nothing.
    if run.problem and not edits:
        advice = _NO_SANDBOX if bed.sandboxed and _DENIED.search(run.output) else None
        message = f"Before any edit: {run.problem}"
        raise Refusal(EDIT_TESTS_DID_NOT_RUN, message, advice, {"output": run.output})
    recording = _recording(observed, list(tests.values()), run.deselected)
    if not edits:
        _require_usable(bed, recording, run.output)
    if Original(bed.root, bed.call).digest != bed.original.digest:
        raise Refusal(EDIT_STALE, "The project changed while its tests ran.", "Call again.")
    _keep(recording, file)
    return recording


def places_run(observations: Iterable[dict[str, Any]]) -> dict[str, set[str]]:
    """By test, with "" for shared work."""
    numbered: dict[int, list[str]] = defaultdict(list)
    places: dict[str, set[str]] = defaultdict(set)
    for event in observations:
        match event:
            case {"event": "ran", "test": str(test), "process": process, "first": first, "new": new}:
                numbered[process][first:] = new
                places[test].update(numbered[process][number] for number in event["places"])
    return places


@fewer_collections()
def _recording(observed: SuiteRun, tests: list[Verdict], deselected: list[str]) -> Recording:
    numbers = {"": SHARED} | {test.name: number for number, test in enumerate(tests)}
    ran: dict[str, list[int]] = defaultdict(list)
    for name, places in places_run(observed.observations).items():
        for place in places:
            ran[place].append(numbers.get(name, SHARED))
    ran[UNOBSERVED] += [numbers[test.name] for test in tests if not observed.passed(test.name)]
    sightings: dict[str, set[Sighting]] = defaultdict(set)
    loaded, elsewhere = set(), {}
    for event in observed.observations:
        match event:
            case {"event": "seen", "sightings": list(seen)}:
                for place, through, (label, homes, holds) in seen:
                    sightings[place].add(Sighting(through, label, tuple(homes), holds))
            case {"event": "loaded", "path": str(path)}:
                loaded.add(path)
            case {"event": "imported", "name": str(name), "file": str(file)}:
                elsewhere[name] = file
    return Recording(
        tests=tests,
        deselected=deselected,
        seconds=observed.seconds,
        isolation=observed.isolation,
        loaded=loaded,
        imported_elsewhere=elsewhere,
        ran=ran,
        sightings={place: sorted(seen) for place, seen in sightings.items()},
    )


def _require_usable(bed: Testbed, recording: Recording, output: str) -> None:
    if recording.failed and not recording.passed:
        first = recording.failed[0]
        raise Refusal(
            EDIT_TESTS_DID_NOT_RUN,
            f"No test passes before the edit, with {bed.python}. `{first.name}`:\n{first.message}",
            _NO_SANDBOX if recording.blocked else "`python` and `command` say how the tests are run.",
            {"output": output},
        )
    for node_id in bed.tests:
        starts = tuple(node_id + joint for joint in ("::", "[", "/"))
        names = (test.name for test in recording.tests)
        if node_id != "." and not any(
            name in (node_id, file_of(node_id)) or name.startswith(starts) for name in names
        ):
            raise Refusal(EDIT_TESTS_DID_NOT_RUN, f"`{node_id}` selects no test.", "Correct `tests`.")


def _file_for(bed: Testbed, edits: Sequence[Edit]) -> Path:
    return g6_home() / "test-runs" / f"{bed.key[:32]}{edits[-1].id if edits else ''}.json"


def _keep(recording: Recording, file: Path) -> None:
    """A recording only saves time, so failing to keep one is no error."""
    with suppress(OSError, ValueError, Refusal):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(file, recording.model_dump_json().encode())
        for old in sorted(file.parent.glob("*.json"), key=lambda kept: kept.stat().st_mtime)[
            :-KEPT_RECORDINGS
        ]:
            old.unlink()
