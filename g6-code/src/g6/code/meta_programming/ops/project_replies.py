"""The replies of the project-wide ops. Every list is one page of a longer one, which `counts` measures."""

from typing import Literal

from pydantic import Field

from g6.code.meta_programming.codes import EDITED, READ
from g6.code.meta_programming.replies import Change, Check
from g6.code.meta_programming.semantics.doubts import Cause
from g6.core import Output, WarningCard


class Place(Output):
    """Lines count from 1, and columns count characters from 0."""

    path: str
    line: int
    column: int
    end_column: int
    kind: str
    text: str = Field(description="The line, shortened.")


class Reference(Place):
    role: str = Field(description="`definition`, `import`, `call`, `read`, `write`, `keyword` or `text`.")
    arguments: dict[str, str] | None = Field(
        description="For a call of the project's function: the source of each argument, by its parameter."
    )


class Untouched(Place):
    """Something that spells or may reach the name, and is not changed."""

    why: str


class Uncertain(Place):
    id: str = Field(description="Its key in `uncertain`.")
    reason: str
    cause: Cause = Field(
        description="`unknown_object`: a receiver or callee was not inferred. `by_name`: the name is read at "
        "run time. `contract`: something outside the code may know it. `unread`: the file was not searched."
    )
    group: str = Field(description="A key in `uncertain` for all the uses that have the same answer.")
    editable: bool = Field(
        description="False for a warning with nothing to rewrite; either choice accepts it."
    )
    suggestion: Literal["rename", "skip"] | None = Field(
        description="The likelier choice, where there is one."
    )
    choice: Literal["rename", "skip"] | None = Field(description="What the caller has chosen.")


class Unparsed(Output):
    """A file that spells the name but could not be searched."""

    path: str
    reason: str


class FileChanges(Output):
    path: str
    new_path: str | None = Field(description="Where the file moves to, if it does.")
    sha256_before: str | None = Field(description="None for a file that the edit creates.")
    sha256_after: str
    changes: list[Change]


class Move(Output):
    path: str
    to: str


class Listing(Output):
    symbol: str = Field(description="What was found, in words.")
    uncertain: list[Uncertain]
    left_alone: list[Untouched]
    unparsed: list[Unparsed]
    counts: dict[str, int] = Field(
        description="The full length of each list, and of some kinds in `left_alone`."
    )
    next_offset: int | None = Field(description="The `offset` of the next page; None on the last.")

    def cautions(self) -> list[str]:
        cautions = []
        if self.counts["unparsed"]:
            first = f", first {self.unparsed[0].path}" if self.unparsed else ""
            cautions.append(f"Not searched: {_many(self.counts['unparsed'], 'file')} in `unparsed`{first}.")
        if self.next_offset is not None:
            cautions.append(f"The lists are cut; `offset={self.next_offset}` gives the next page.")
        return cautions


class References(Listing):
    references: list[Reference]

    def card(self) -> WarningCard:
        counts = self.counts
        found = f"{_many(counts['references'], 'reference')} in {_many(counts['files'], 'file')}"
        return WarningCard(
            READ, " ".join([f"{found}, and {counts['uncertain']} uncertain.", *self.cautions()])
        )


class ProjectEdit(Listing):
    """A checked edit, not yet written."""

    edit_id: str = Field(description="For `apply_edit`. It stands for the whole edit, on every page.")
    diff: str = Field(description="A unified diff of this page's changes.")
    files: list[FileChanges]
    moves: list[Move]
    checks: list[Check]

    def card(self) -> WarningCard:
        counts = self.counts
        made = f"{_many(counts['changes'], 'change')} in {_many(counts['files'], 'file')}"
        sentences = [f"{made} passed {len(self.checks)} structural checks. Nothing was written or run."]
        if strings := counts.get("dotted_string"):
            sentences.append(
                f"Left with the old name: {_many(strings, 'dotted string')}; see `rename_strings`."
            )
        if calls := counts.get("kwargs_call"):
            sentences.append(f"Keywords may also arrive by `**` in {_many(calls, 'call')}.")
        return WarningCard(
            EDITED,
            " ".join(sentences + self.cautions()),
            next="Pass `edit_id` to `apply_edit`, then run your tests. "
            "A full reply (`brief=false`) lists all that is `left_alone`.",
        )


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


class UnusedName(Output):
    path: str
    line: int
    name: str = Field(description="As `delete_symbols` takes it.")
    kind: str
    why: str = Field(description="Why it is exposed or public.")


class UnusedNames(Output):
    unused: list[UnusedName]
    exposed: list[UnusedName] = Field(
        description="No code names these, but a library or a string may reach them."
    )
    public: list[UnusedName] = Field(description="Exported, so code outside the project may use them.")
    unparsed: list[Unparsed]
    counts: dict[str, int] = Field(description="The full length of each list.")
    next_offset: int | None = Field(description="The `offset` of the next page; None on the last.")

    def card(self) -> WarningCard:
        counts = self.counts
        message = f"{counts['unused']} unused, {counts['exposed']} exposed and {counts['public']} public."
        unread = f" Not searched: {_many(counts['unparsed'], 'file')}." if counts["unparsed"] else ""
        return WarningCard(
            READ,
            message + unread,
            "`delete_symbols` checks each again before it deletes it. A decorator, base class or string may "
            "reach an exposed name; a full reply lists those.",
        )
