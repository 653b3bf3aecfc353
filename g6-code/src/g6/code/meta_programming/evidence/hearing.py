"""The tests as a settler in the pipeline, for one call."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from g6.code.meta_programming.evidence.recording import Recording, kept_recording, record
from g6.code.meta_programming.evidence.settling import Testimony, Witness, may_be_settled
from g6.code.meta_programming.evidence.testbed import Testbed
from g6.code.meta_programming.evidence.vouching import require_copy_is_imported
from g6.code.meta_programming.refactor.proposal import Proposal
from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.workspace.edit import Edit
from g6.code.meta_programming.workspace.snapshot import Snapshot


@dataclass
class Hearing:
    """Tests must not run while a snapshot is open, as other calls wait for that.

    So `settle` only notes the recording that it lacks: call `record_missing`, and run the refactoring again.
    """

    bed: Testbed
    testimony: dict[tuple[str, str], Testimony] = field(default_factory=dict)
    """By the place's id and the step's summary, since two steps may each have a place with that id."""
    computed_reads: set[str] = field(default_factory=set)
    has_recorded: bool = False
    _heard: dict[Use, Testimony] = field(default_factory=dict)
    """Several steps hand their open doubts on as one proposal, and only its own step can judge a doubt."""
    _withdrawn: set[str] = field(default_factory=set)
    _recordings: dict[tuple[str, ...], Recording] = field(default_factory=dict)
    _missing: Sequence[Edit] | None = None

    def settle(self, project: Snapshot, proposal: Proposal, undecided: Sequence[Use]) -> dict[str, Choice]:
        # At one place, a contract or an unread file outweighs any other doubt.
        beyond = {use.id for use in proposal.doubted if not may_be_settled(use)}
        uses = [use for use in undecided if may_be_settled(use) and use.id not in beyond]
        recording = self._at_hand(project.edits)
        if recording is None:
            if uses and self._missing is None:
                self._missing = project.edits
            return {}
        require_copy_is_imported(self.bed, recording, {use.module.path for use in proposal.certain})
        witness = Witness(project, proposal, recording)
        self.computed_reads.update(witness.computed_reads())
        for use in uses:
            if use not in self._heard:
                is_withdrawn = use.id in self._withdrawn
                self._heard[use] = Testimony(None, "no_evidence") if is_withdrawn else witness.testify(use)
                self.testimony[use.id, proposal.summary] = self._heard[use]
        return {use.id: choice for use in uses if (choice := self._heard[use].choice)}

    def begin(self) -> None:
        """Before each run of the refactoring."""
        self.testimony, self.computed_reads, self._heard = {}, set(), {}

    def record_missing(self, anyway: bool) -> bool:
        """Whether there was one. With `anyway`, the project's own is wanted even if no doubt asked for it."""
        edits, self._missing = self._missing, None
        if edits is None and anyway and self._at_hand(()) is None:
            edits = ()
        if edits is not None:
            self.recording(edits)
        return edits is not None

    def recording(self, edits: Sequence[Edit] = ()) -> Recording:
        if (recording := self._at_hand(edits)) is None:
            recording = self._recordings[_key(edits)] = record(self.bed, edits)
            self.has_recorded = True
        return recording

    def withdraw(self, failing: Sequence[str]) -> bool:
        """Takes back the choices that rested on these tests, and says whether there were any."""
        fallen = {id_ for (id_, _), said in self.testimony.items() if {*said.own_tests} & {*failing}}
        self._withdrawn |= fallen
        return bool(fallen)

    def _at_hand(self, edits: Sequence[Edit]) -> Recording | None:
        if _key(edits) not in self._recordings and (kept := kept_recording(self.bed, edits)):
            self._recordings[_key(edits)] = kept
        return self._recordings.get(_key(edits))


def _key(edits: Sequence[Edit]) -> tuple[str, ...]:
    return tuple(edit.id for edit in edits)
