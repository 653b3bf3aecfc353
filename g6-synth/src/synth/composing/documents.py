"""The documents of an `expert` environment: its README, handbook, notices and minutes."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from synth.composing.describing import layout, numbered
from synth.composing.handbook import RULES, TERM_DAYS, Notice, Procedure
from synth.composing.worlds.formats import delimited
from synth.composing.worlds.world import Facts, later
from synth.content import Content
from synth.content.offline import SENTENCES, Prose

TITLES = (
    *("spot check", "board return", "risk review", "audit selection", "exceptions report"),
    *("compliance sweep", "planning extract", "oversight list"),
)
README = "README.md"
GUIDE = "handbook/about.md"
RECORD_RULES = "handbook/records.md"
OWNERS = "handbook/owners.csv"
_MEETINGS = 48
_ITEMS_A_MEETING = 12
_PARAGRAPHS_AN_ITEM = 6


class Filed(NamedTuple):
    """A procedure as it stands in the documents."""

    code: str
    title: str
    procedure: Procedure

    @property
    def path(self) -> str:
        return f"handbook/{self.code}-{self.title.replace(' ', '-')}.md"


class Issued(NamedTuple):
    """A notice's particulars, as its file gives them, and the procedure's owner on the day of signing."""

    number: str
    signer: str
    owner: str
    signed: str
    begins: str
    last_day: str


class Papers(NamedTuple):
    files: dict[str, str]
    issued: Mapping[Notice, Issued]


def write_papers(
    facts: Facts, procedures: Sequence[Filed], record_rules: Sequence[str], llm: Content, rng: Random
) -> Papers:
    """The task's two procedures come first. Of the rules on notices, only those that they try are stated."""
    tried = {name.partition(":")[0] for filed in procedures[:2] for name in filed.procedure.near_misses}
    people = llm.people(6)
    terms = {
        filed.code: [
            (later(facts.today, -turn * TERM_DAYS // 2 - rng.randint(30, 90)), owner)
            for turn, owner in zip((6, 2, 1, 0), rng.sample(people, 4), strict=True)
        ]
        for filed in procedures
    }
    notices = sorted(
        ((notice, filed.code) for filed in procedures for notice in filed.procedure.notices),
        key=lambda pair: -pair[0].signed,
    )
    issued = {
        notice: _issue(notice, number, terms[code], facts.today, rng)
        for number, (notice, code) in enumerate(notices, rng.randint(1, 200))
    }
    remarks = llm.paragraphs(12, "notices to staff")
    files = {
        f"notices/{issued[notice].number}.md": f"{_notice(notice, code, issued)}\n{rng.choice(remarks)}\n"
        for notice, code in notices
    }
    for filed in procedures:
        files[filed.path] = (
            f"# {filed.code}: {filed.title}\n\nEach clause works on what the one before it leaves.\n\n"
            f"{numbered(filed.procedure.printed)}\n"
        )
    owners = sorted((since, code, owner) for code, owners in terms.items() for since, owner in owners)
    files[OWNERS] = delimited([("since", "procedure", "owner"), *owners])
    files[GUIDE] = "# How the handbook changes\n\n" + "".join(
        f"- {RULES[rule]}\n" for rule in RULES if rule in tried
    )
    files[RECORD_RULES] = (
        f"# Reading the {facts.world.records}\n\nThese rules come before every procedure.\n\n"
        + "".join(f"- {rule}\n" for rule in record_rules)
    )
    files[README] = _readme(facts)
    return Papers(files | _minutes(facts, people, rng), issued)


def _readme(facts: Facts) -> str:
    world = facts.world
    return (
        f"# Where things are\n\n- {layout(facts)}\n"
        f"- Each month's folder holds what was filed in that month. Each {world.noun} is first filed on "
        "its `date` or up to four weeks later.\n"
        f"- `handbook/` has our procedures, and how to read the {world.records}. Start with `about.md`.\n"
        "- `notices/` has the decisions that change the procedures.\n"
        "- `reference/` has the registers.\n"
        "- `minutes/` has what was said at meetings, which decides nothing.\n"
    )


def _issue(notice: Notice, number: int, terms: Sequence[tuple[str, str]], today: str, rng: Random) -> Issued:
    signed = later(today, -notice.signed)
    owner = max(term for term in terms if term[0] <= signed)[1]
    signer = owner if notice.by_owner else rng.choice([name for _, name in terms[1:] if name != owner])
    last_day = later(today, -notice.last_day) if notice.last_day else ""
    return Issued(f"N-{number:03d}", signer, owner, signed, later(today, -notice.begins), last_day)


def _notice(notice: Notice, code: str, issued: Mapping[Notice, Issued]) -> str:
    if notice.withdraws:
        decision = f"{issued[notice.withdraws].number} is withdrawn."
    elif notice.words:
        decision = f"Clause {notice.clause} of {code} reads: {notice.words}"
    else:
        decision = f"Clause {notice.clause} of {code} is struck out."
    paper = issued[notice]
    fields = {
        "Notice": paper.number,
        "Signed by": paper.signer,
        "Signed on": paper.signed,
        "In force from": paper.begins,
        "Last day": paper.last_day,
        "Decision": decision,
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)


def _minutes(facts: Facts, people: Sequence[str], rng: Random) -> dict[str, str]:
    """The bulk that makes reading everything a poor plan. It is too long to ask of a model."""
    sentences, files = [*SENTENCES, *facts.world.sentences], {}
    prose = Prose(rng)
    paragraphs = [prose.paragraph(sentences) for _ in range(400)]
    for meeting in range(1, _MEETINGS + 1):
        day = later(facts.today, -11 * meeting)
        items = [
            f"## {item}. {prose['team'].title()}: {prose['thing']}\n\n"
            + "\n\n".join(rng.sample(paragraphs, _PARAGRAPHS_AN_ITEM))
            for item in range(1, _ITEMS_A_MEETING + 1)
        ]
        heading = f"# Staff meeting, {day}\n\nPresent: {', '.join(rng.sample(people, 4))}"
        files[f"minutes/{day[:4]}/{day}.md"] = "\n\n".join([heading, *items]) + "\n"
    return files
