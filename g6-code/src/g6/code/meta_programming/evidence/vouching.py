"""Runs the tests on the edited copy, and compares them one by one with the run before."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from g6.code.meta_programming.evidence.affected import affected_tests
from g6.code.meta_programming.evidence.changes import ChangedFile, changed_files
from g6.code.meta_programming.evidence.codes import EDIT_TESTS_DID_NOT_RUN
from g6.code.meta_programming.evidence.pairing import pair_tests
from g6.code.meta_programming.evidence.reach import by_file, is_reached, lines_run, marks_for
from g6.code.meta_programming.evidence.recording import Recording, places_run
from g6.code.meta_programming.evidence.testbed import Marks, SuiteRun, Testbed
from g6.code.meta_programming.workspace.edit import Edit
from g6.core import Refusal
from g6.core.sandbox.project_tests import file_of, is_in_project
from g6.core.sandbox.suites import Verdict

_MOST_RERUN_ALONE = 10
# A few tests may fail with the edit and pass without it by chance, so they must do so in several rounds.
_BEYOND_CHANCE, _ROUNDS = 5, 3
# An edit can make a test endless, and that must be a failure of the test rather than of the call.
_SLOWEST_RATIO, _SLACK_SECONDS = 10, 30


@dataclass(frozen=True)
class Comparison:
    """Tests go by the names that they had before the edit."""

    passed: list[str]
    differing: list[str]
    """Those that passed before, and not in the first run after."""
    broken: list[Verdict]
    """Those that went on failing with the edit and passing without it. If none did, all are flaky."""
    is_reached: bool
    lines_run: dict[str, list[int]]
    lines_not_run: dict[str, list[int]]
    unmeasured_files: list[str]


def compare(
    bed: Testbed, before: Recording, edit: Edit, *, all_tests: bool = False, including: Collection[str] = ()
) -> Comparison:
    """Runs the tests that the edit can affect, and those in `including`."""
    files = changed_files(edit, bed.root)
    require_copy_is_imported(bed, before, [file.path for file in files])
    marks, runs = marks_for(files), _Runs(bed, before, edit, files)
    wanted = set(before.passed) if all_tests else affected_tests(before, files, bed.root).union(including)
    passed, differing, ran = [], [], set[str]()
    if before.passed:
        after, names = runs.run("Testing the edit", wanted, observing=by_file(marks))
        passed = [name for name in before.passed if after.passed(names.get(name))]
        # A test that was not run must at least still be there.
        kept = {*passed, *(name for name in names if name not in wanted and names[name] not in after.tests)}
        differing = [name for name in before.passed if name not in kept]
        places = places_run(after.observations)
        ran = ran.union(*(places[names[name]] for name in passed), places[""])
    return Comparison(
        passed,
        differing,
        runs.confirm(differing) if differing else [],
        bool(passed) and is_reached(marks, ran),
        *lines_run(marks, ran),
        unmeasured_files=[file.new_path for file in files if file.is_edited and not file.after],
    )


def require_copy_is_imported(bed: Testbed, before: Recording, paths: Collection[str]) -> None:
    """Refuses if the tests take a package of these files from elsewhere, such as an installed release."""
    for path in paths:
        top = bed.root / path
        while (top.parent / "__init__.py").is_file() and top.parent.is_relative_to(bed.root):
            top = top.parent
        elsewhere = before.imported_elsewhere.get(top.stem) if path.endswith(".py") else None
        is_same = elsewhere and (top.is_dir() or elsewhere.endswith(f"-packages/{top.name}"))
        if is_same and not any((bed.root / loaded).is_relative_to(top) for loaded in before.loaded):
            raise Refusal(
                EDIT_TESTS_DID_NOT_RUN,
                f"The tests import `{top.stem}` from {elsewhere}, so they would not run the edited {path}.",
                "Install the project as editable (`pip install -e .`), or set PYTHONPATH in `command`.",
            )


@dataclass(frozen=True)
class _Runs:
    bed: Testbed
    before: Recording
    edit: Edit
    files: Sequence[ChangedFile]

    def run(
        self,
        label: str,
        wanted: Collection[str],
        *,
        edited: bool = True,
        alone: bool = False,
        observing: Marks | bool = False,
    ) -> tuple[SuiteRun, dict[str, str]]:
        """The run, and the name that each test has in it. With `alone`, no other file is collected.

        The others are deselected by name, so a test that the edit has renamed always runs.
        """
        bed, files = self.bed, self.files if edited else ()
        moves = {file.path: file.new_path for file in files}
        if edited:
            moves |= self.edit.moved_folders
        names = [*(test.name for test in self.before.tests), *self.before.deselected]
        is_narrow = alone and all(is_in_project(bed.root, name) for name in wanted)
        run = bed.run(
            label,
            [self.edit] if edited else [],
            observing=observing,
            only=sorted({moves.get(path, path) for path in map(file_of, wanted if is_narrow else bed.tests)}),
            without=[name for name in names if name not in wanted],
            seconds=self.before.seconds * _SLOWEST_RATIO + _SLACK_SECONDS,
        )
        return run, pair_tests(names, [*run.tests, *run.deselected], files)

    def confirm(self, suspects: list[str]) -> list[Verdict]:
        """First a few suspects alone; then among all the tests, as one may depend on another."""
        few = suspects[:_MOST_RERUN_ALONE]
        return self._broken_repeatedly(few, alone=True) or self._broken_repeatedly(suspects, alone=False)

    def _broken_repeatedly(self, suspects: list[str], alone: bool) -> list[Verdict]:
        for _ in range(_ROUNDS):
            broken = self._broken(suspects, alone)
            if not 0 < len(broken) < _BEYOND_CHANCE or any(map(self._blames_the_edit, broken)):
                break
            suspects = [test.name for test in broken]
        return broken

    def _blames_the_edit(self, test: Verdict) -> bool:
        """As `AttributeError: 'Tile' object has no attribute 'area'` does, if `area` comes or goes."""
        errors = " ".join(re.findall(r"(?:Attribute|Name|Type|Import)Error: .*", test.message))
        return any(f"'{word}'" in errors for file in self.files for word in file.words)

    def _broken(self, suspects: list[str], alone: bool) -> list[Verdict]:
        wanted = set(suspects) if alone else {test.name for test in self.before.tests}
        after, names = self.run("Running failed tests again", wanted, alone=alone)
        failures = [
            _failure(after, names.get(name), name) for name in suspects if not after.passed(names.get(name))
        ]
        if not failures:
            return []
        control, names = self.run("Running them without the edit", wanted, edited=False, alone=alone)
        return [test for test in failures if control.passed(names.get(test.name))]


def _failure(run: SuiteRun, name: str | None, old_name: str) -> Verdict:
    if name in run.tests:
        return run.tests[name].model_copy(update={"name": old_name})
    # An error in collection is reported under the file's name, not the test's.
    errors = [test for test in run.tests.values() if test.outcome == "error"]
    errors.sort(key=lambda test: not old_name.startswith(test.name))
    cause = f"{run.problem}\n{run.output}" if run.problem else errors[0].message if errors else ""
    return Verdict(name=old_name, outcome="not_run", message=f"The test is gone. {cause}".strip())
