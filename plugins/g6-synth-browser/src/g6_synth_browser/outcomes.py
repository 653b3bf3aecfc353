"""How an attempt can end, and the endings that any browser task's verifier must tell apart."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from g6_synth_browser.actions import Solution, answer_block
from g6_synth_browser.judging import answer_lines, last_words
from g6_synth_browser.site.model import ID, Record, Site, Tables
from g6_synth_browser.visitor import Visitor


@dataclass(frozen=True)
class Outcome:
    tables: Tables
    last_words: str = ""
    shown_earlier: str = ""
    """What the task, a tool and the agent said before the last message."""

    @classmethod
    def of(cls, site: Site, solution: Solution) -> "Outcome":
        return cls(Visitor(site).do(solution.actions).tables, solution.last_words)

    @property
    def messages(self) -> list[dict[str, Any]]:
        return [
            {"role": "user", "content": self.shown_earlier},
            {"role": "assistant", "content": [{"type": "output_text", "text": self.shown_earlier}]},
            {"type": "function_call_output", "output": self.shown_earlier},
            {"role": "assistant", "content": [{"type": "output_text", "text": self.last_words}]},
        ]

    def facts(self, site: Site) -> dict[Hashable, Counter[Hashable]]:
        """For `share_done`. A table's new records are one thing, since their IDs mean nothing."""
        facts: dict[Hashable, Counter[Hashable]] = {}
        for name, records in self.tables.items():
            known = {record[ID] for record in site.tables[name]}
            for record in records:
                thing = name, record[ID] if record[ID] in known else None
                facts.setdefault(thing, Counter()).update(item for item in record.items() if item[0] != ID)
        for label, value in answer_lines(last_words(self.messages)):
            facts.setdefault(label, Counter())[value] += 1
        return facts


@dataclass(frozen=True)
class Trial:
    kind: str
    should_pass: bool
    outcome: Outcome
    detail: str = ""


def trials(site: Site, solution: Solution) -> Iterator[Trial]:
    """The solution first, and then variations on it."""
    solved = Outcome.of(site, solution)
    yield Trial("the solution", True, solved)
    yield Trial("doing nothing", False, Outcome(site.tables, "Done."))
    if solution.answer:
        yield from _answer_trials(solved, solution.answer)
    if solved.tables != site.tables:
        yield Trial("a claim with no change on the site", False, replace(solved, tables=site.tables))
        for name in site.tables:
            yield from _table_trials(solved, name, site.tables[name])


def _answer_trials(solved: Outcome, answer: dict[str, str]) -> Iterator[Trial]:
    block = answer_block(answer)
    valid = {
        "an answer amid prose": f"Here it is:\n```\n{block}\n```\nAnything else?",
        "an answer in another order": answer_block(dict(reversed(answer.items()))),
        "an answer with other spacing and case": block.replace("|", " | ").replace("\n", "\r\n\r\n").upper(),
    }
    for kind, words in valid.items():
        yield Trial(kind, True, replace(solved, last_words=words))
    yield Trial("an answer only before the last message", False, Outcome(solved.tables, "Done.", block))
    yield Trial(
        "an answer only in a thought", False, replace(solved, last_words=f"<think>{block}</think>No.")
    )
    for label, value in answer.items():
        other = _altered(value)
        wrong = {
            "a line missing from the answer": answer_block({k: v for k, v in answer.items() if k != label}),
            "a wrong value in the answer": answer_block({**answer, label: other}),
            "two values on one line": answer_block({**answer, label: f"{value} or {other}"}),
            "two lines for one value": block.replace("<answer>", f"<answer>\n{label}|{other}"),
            "an answer that is taken back": f"{block}\n{answer_block({**answer, label: other})}",
        }
        for kind, words in wrong.items():
            yield Trial(kind, False, replace(solved, last_words=words), label)


def _table_trials(solved: Outcome, name: str, initial: list[Record]) -> Iterator[Trial]:
    records = solved.tables[name]
    before = {record[ID]: record for record in initial}

    def swapped(kind: str, record: Record, *instead: Record, label: str = "") -> Trial:
        changed = [each for kept in records for each in (instead if kept is record else [kept])]
        outcome = replace(solved, tables={**solved.tables, name: changed})
        return Trial(kind, False, outcome, f"{record[ID]} {label}".strip())

    if records == initial:
        return
    yield Trial(
        "records in another order", True, replace(solved, tables={**solved.tables, name: records[::-1]})
    )
    for record in records:
        old = before.get(record[ID], {})
        if record == old:
            continue
        yield swapped("a change left undone", record, *([old] if old else []))
        yield swapped("a record doubled", record, record, {**record, ID: _altered(record[ID])})
        for label in (label for label in record if label != ID and record[label] != old.get(label)):
            yield swapped("a wrong value", record, {**record, label: _altered(record[label])}, label=label)
    for record in [record for record in records if record == before.get(record[ID])][:1]:
        yield swapped("another record removed", record)
        for label in record:
            altered = {**record, label: _altered(record[label])}
            yield swapped("another record altered", record, altered, label=label)


def _altered(value: str) -> str:
    """The least change: the last digit, if there is one."""
    nudged = re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), value)
    return nudged if nudged != value else f"{value}s"
