"""Puts a chain in the environment's own documents: a printed procedure, and notices that amend it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from synth.composing.catalogue import Catalogue
from synth.composing.chain import Chain, draw_link
from synth.composing.parts.base import Outcome, Part
from synth.composing.picking import Picker, Unfit

_RIVAL_TRIES = 15
TERM_DAYS = 200

RULES = {
    "amended": "The printed procedures are never retyped. They are changed by the notices in `notices/`, "
    "each of which makes one decision: it gives a clause new words, adds a clause (3a comes between 3 and "
    "4), strikes one out, or withdraws another notice.",
    "owner": "A notice counts only if it is signed by the person who, on the day of signing, owned the "
    "procedure that it bears on. A withdrawal bears on the same one as the notice that it withdraws. "
    "`owners.csv` gives the day on which each owner took over.",
    "begun": "A notice does not count before the day in `In force from`.",
    "lapsed": "A notice with a `Last day` does not count after that day.",
    "withdrawn": "A notice does not count if a notice that counts withdraws it. This holds for withdrawals "
    "too.",
    "latest": "If several notices that count decide on one clause, the one that came into force last "
    "prevails.",
}
"""How notices work, by the name under which a near miss breaks each rule."""


@dataclass(frozen=True, eq=False)
class Notice:
    """Days are counted back from today."""

    clause: str = ""
    words: str | None = None
    """The clause's new words; None strikes it out."""
    withdraws: "Notice | None" = None
    signed: int = 0
    begins: int = 0
    last_day: int | None = None
    by_owner: bool = True


@dataclass
class Procedure:
    printed: list[str]
    notices: list[Notice]
    meanings: dict[str, tuple[str, dict[str, Any]]]
    """For the words of every clause, in force or not, its verifier piece."""
    near_misses: dict[str, Outcome]
    in_force: list[tuple[str, str]]
    """The number and words of each true clause, in the chain's order."""


def _dated(notice: Notice, rng: Random, earliest: int = 2 * TERM_DAYS, latest: int = 40) -> Notice:
    signed = rng.randint(latest, earliest)
    return replace(notice, signed=signed, begins=signed - rng.randint(0, 9))


def _withdrawal(notice: Notice, rng: Random) -> Notice:
    signed = rng.randint(notice.begins // 2, notice.begins - 1)
    return Notice(withdraws=notice, signed=signed, begins=signed - rng.randint(0, 2))


def stories(right: Notice, wrong: Notice, rng: Random) -> Mapping[str, list[Notice]]:
    """For each rule, notices that leave `right` in force unless the rule is broken, and then `wrong`.

    Each list starts with `right`, which may be left out where the printed clause says the same.
    """
    right = _dated(right, rng, latest=65)
    wrong = _dated(wrong, rng, earliest=right.begins - 1)
    return {
        "owner": [right, replace(wrong, by_owner=False)],
        "begun": [right, replace(wrong, begins=-rng.randint(2, 40))],
        "lapsed": [right, replace(wrong, last_day=rng.randint(2, 25))],
        "withdrawn": [right, wrong, _withdrawal(wrong, rng)],
        "latest": [replace(right, begins=rng.randint(3, 25)), wrong],
    }


def _survived_withdrawal(notice: Notice, rng: Random) -> list[Notice]:
    """Notices that seem to withdraw `notice`, and don't."""
    withdrawal = _withdrawal(notice, rng)
    return rng.choice([[replace(withdrawal, by_owner=False)], [withdrawal, _withdrawal(withdrawal, rng)]])


class _Drafter:
    def __init__(self, chain: Chain, parts: Catalogue, rng: Random) -> None:
        self.chain, self.parts, self.rng = chain, parts, rng
        self.procedure = Procedure([], [], {}, {}, [])

    def words(self, part: Part, index: int) -> str:
        chain = self.chain
        table = chain.links[index].before if index < len(chain.links) else chain.result
        words = self.rng.choice(part.wordings(table, chain.facts))
        self.procedure.meanings[words] = part.call()
        return words

    def rivals(self, index: int) -> Iterator[tuple[str, Outcome]]:
        """Other words for the clause at `index` that would give other answers, and those answers."""
        seen = [self.chain.answer]
        for _ in range(_RIVAL_TRIES):
            with suppress(Unfit):
                part, outcome = self._rival(index)
                if outcome not in seen:
                    seen.append(outcome)
                    yield self.words(part, index), outcome

    def _rival(self, index: int) -> tuple[Part, Outcome]:
        chain = self.chain
        if index == len(chain.links):
            delivery = type(chain.delivery).draw(Picker(chain.facts, chain.result, self.rng))
            return delivery, delivery.outcome(chain.result.rows)
        link = chain.links[index]
        rival = draw_link(type(link.step), link.before, chain.facts, self.rng)
        if (rival.after.columns, rival.after.key) != (link.after.columns, link.after.key):
            raise Unfit
        return rival.step, chain.outcome_with(index, rival.step)

    def print_struck_clause(self, index: int) -> None:
        """A selection that is printed before the clause at `index`, and that a notice strikes out."""
        chain, procedure = self.chain, self.procedure
        selections = [part for part in self.parts.steps if part.stage == "select"]
        for part in self.rng.choices(selections, k=_RIVAL_TRIES):
            with suppress(Unfit):
                link = draw_link(part, chain.links[index].before, chain.facts, self.rng)
                if (outcome := chain.outcome_from(link.after.rows, index)) != chain.answer:
                    procedure.printed.append(self.words(link.step, index))
                    procedure.notices.append(_dated(Notice(str(len(procedure.printed))), self.rng))
                    procedure.near_misses["amended: a struck clause applied"] = outcome
                    return

    def draft_clause(self, index: int, rule: str) -> bool:
        """Prints the clause at `index` or has a notice add it. Says whether its notices try `rule`."""
        chain, procedure, rng = self.chain, self.procedure, self.rng
        part = chain.links[index].step if index < len(chain.links) else chain.delivery
        true, rivals = self.words(part, index), self.rivals(index)
        decoy = next(rivals, None)
        number, outdated = self._place(index, part, true, rivals)
        procedure.in_force.append((number, true))
        right, *others = stories(Notice(number, true), Notice(number, decoy and decoy[0]), rng)[rule]
        if decoy:
            procedure.notices += others
            procedure.near_misses[f"{rule}: the wrong notice on clause {number}"] = decoy[1]
        # Without these, the first notice on a clause would always be the one to trust.
        if outdated and rng.random() < 0.5 and (overtaken := next(rivals, None)):
            words, outdated = overtaken
            procedure.notices.append(_dated(Notice(number, words), rng, right.signed + 90, right.signed + 10))
            procedure.near_misses[f"latest: the overtaken notice on clause {number}"] = outdated
        if outdated or (decoy and rule == "latest"):
            procedure.notices.append(right)
        if outdated and rule != "latest" and right.begins > 60 and rng.random() < 0.5:
            procedure.notices += _survived_withdrawal(right, rng)
            broken = "withdrawn" if procedure.notices[-1].by_owner else "owner"
            procedure.near_misses[f"{broken}: clause {number} taken for withdrawn"] = outdated
        return decoy is not None

    def _place(
        self, index: int, part: Part, true: str, rivals: Iterator[tuple[str, Outcome]]
    ) -> tuple[str, Outcome | None]:
        """The clause's number and, if the print is out of date, the answer that the print alone gives."""
        procedure = self.procedure
        follows_print = procedure.in_force and procedure.in_force[-1][0].isdigit()
        if part.stage == "select" and follows_print and self.rng.random() < 0.3:
            number, outcome = f"{len(procedure.printed)}a", self.chain.outcome_with(index, None)
            procedure.near_misses[f"amended: clause {number} not added"] = outcome
            return number, outcome
        old = next(rivals, None) if self.rng.random() < 0.7 else None
        procedure.printed.append(old[0] if old else true)
        number = str(len(procedure.printed))
        if old:
            procedure.near_misses[f"amended: clause {number} as printed"] = old[1]
        return number, old and old[1]


def draft_procedure(chain: Chain, parts: Catalogue, rng: Random) -> Procedure:
    """The chain after its period, as a procedure whose notices leave just that in force."""
    drafter = _Drafter(chain, parts, rng)
    rules = [rule for rule in RULES if rule != "amended"]
    rng.shuffle(rules)
    struck_at = rng.randrange(1, len(chain.links))
    for index in range(1, len(chain.links) + 1):
        if index == struck_at:
            drafter.print_struck_clause(index)
        if drafter.draft_clause(index, rules[0]):
            rules.append(rules.pop(0))
    return drafter.procedure
