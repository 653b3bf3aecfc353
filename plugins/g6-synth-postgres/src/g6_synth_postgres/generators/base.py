"""What the PostgreSQL generators share: from tables and rules to a blueprint."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from textwrap import dedent
from types import ModuleType
from typing import NamedTuple

from g6_synth_postgres.blueprint import PostgresBlueprint, verifier_text
from g6_synth_postgres.scripts.tables import Rules, Table
from synth.content import Content
from synth.generators import BlueprintGenerator

_GROUND_RULES = """\
## Ground rules

- Everything is in the schema `public`. Use the names given here exactly. Every table's primary key is `id`.
- Unless a step says otherwise, each existing table must end with the same rows, columns, types, nullability \
and keys that it has now, and without row-level security. Undo any writes that you make as a test.
- Leave no tables or views but the existing ones and those asked for, in any schema. Indexes, sequences and \
functions of your own may stay.
- Tables must be ordinary tables, and their keys valid and in force. The order of rows never matters.
- Commit your work: it is checked from another session, where no statement may take over 20 seconds.
"""


class Wording(NamedTuple):
    titles: Sequence[str]
    openings: Sequence[str]
    steps: Sequence[str]
    """An empty step is left out."""


class PostgresGenerator(BlueprintGenerator):
    """Rules hold only the generator's own words and numbers. Text from `llm` goes in rows, never into SQL."""

    service = "postgres"
    verifier: ModuleType
    """Has `check(db, tables, rules)`, which works out from the original tables what must be there."""

    @classmethod
    def task_id(cls) -> str:
        # MCPMark joins this, the category and a timestamp into a database name of at most 63 bytes.
        return "sql"

    @abstractmethod
    def build(self, llm: Content, rng: Random) -> tuple[list[Table], Rules]:
        """The initial tables, each after those that it refers to, and this task's rules."""

    @abstractmethod
    def wording(self, rules: Rules) -> Wording:
        """All that the verifier enforces beyond the ground rules."""

    @abstractmethod
    def solve(self, rules: Rules) -> str:
        """The oracle, as SQL."""

    @abstractmethod
    def near_misses(self, rules: Rules) -> dict[str, str]:
        """Wrong SQL, keyed by the name of its mistake. `build` must plant rows that expose each mistake."""

    @abstractmethod
    def valid_variants(self, rules: Rules) -> dict[str, str]:
        """Other SQL that the description allows."""

    def furnishings(self, rules: Rules) -> str:
        """SQL for what is there at the start besides the tables."""
        return ""

    def blueprint(self, llm: Content, rng: Random) -> PostgresBlueprint:
        tables, rules = self.build(llm, rng)
        return PostgresBlueprint(
            state=tables,
            furnishings=_tidied(self.furnishings(rules)),
            description=description(self.wording(rules), rng),
            verifier=verifier_text(self.verifier, tables, rules),
            solution=_tidied(self.solve(rules)) + "\n",
            near_misses=self.near_misses(rules),
            valid_variants=self.valid_variants(rules),
        )

    def edited(self, rules: Rules, edits: Mapping[str, tuple[str, str]]) -> dict[str, str]:
        """For each name, the oracle with one piece of text replaced by another."""
        solution = self.solve(rules)
        for old, _ in edits.values():
            if old not in solution:
                raise ValueError(f"the oracle has no {old!r}")
        return {name: solution.replace(old, new) for name, (old, new) in edits.items()}


def description(wording: Wording, rng: Random) -> str:
    steps = "\n".join(f"{number}. {step}" for number, step in enumerate(filter(None, wording.steps), 1))
    title, opening = rng.choice(wording.titles), rng.choice(wording.openings)
    return f"# {title}\n\n{opening}\n\n## Steps\n\n{steps}\n\n{_GROUND_RULES}"


def _tidied(sql: str) -> str:
    return re.sub(r"\n\s*\n", "\n", dedent(sql)).strip()
