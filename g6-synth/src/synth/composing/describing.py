"""The description of a composed task: a recipe, or a goal whose rules are in the environment."""

from collections.abc import Iterable, Sequence
from random import Random

from synth.composing.parts.selecting import DateWindow
from synth.composing.worlds.formats import FORMATS
from synth.composing.worlds.world import Facts

_TITLES = ("Work through the {}", "A question about the {}", "Review the {}", "Sort out the {}")
_GROUND_RULES = """\
## Ground rules

- Paths are relative to the folder you have access to, use `/`, and are case-sensitive.
- Every existing file keeps its path and its exact content, except where you are told to move or change it.
- Create no file, folder or link beyond those asked for and the folders that they need: a stray one fails \
the task. Existing folders stay where they are. One that your moves leave empty may remain.
- Write UTF-8 text with no byte-order mark, holding exactly what is described: no extra headings, blank \
lines or spaces. Numbers are plain integers. Lines may end in LF or CRLF, and one final newline is optional.
"""


def numbered(items: Iterable[str]) -> str:
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))


def layout(facts: Facts) -> str:
    """Where the records are, and how to find their fields."""
    world = facts.world
    formats = [f"In `.{name}` files, {FORMATS[name].explanation}." for name in world.extensions]
    how_many = "one" if world.one_per_file else "one or more"
    opening = (
        f"The {world.records} are under `{world.folder}/`, {how_many} to a file, "
        f"each known by its `{world.key}`."
    )
    return " ".join([opening, *formats, *["Free text and comments are not data."] * world.one_per_file])


def recipe(facts: Facts, record_rules: Sequence[str], steps: Sequence[str], rng: Random) -> str:
    world = facts.world
    sections = [
        f"# {rng.choice(_TITLES).format(world.records)}",
        f"{rng.choice(world.openings)} Use the filesystem tools.",
        " ".join([layout(facts), *record_rules]),
        f"## Steps\n\nStart from all the {world.records}. Each step works on what the one before it leaves.",
        numbered(steps),
        _GROUND_RULES,
    ]
    return "\n\n".join(sections)


def goal(facts: Facts, title: str, quarter: DateWindow, rng: Random) -> str:
    world = facts.world
    requests = (
        f"The {title} is overdue, and whoever used to do it has left. Please carry it out",
        f"You have been asked for the {title}. Carry it out",
        f"Nobody has done the {title} yet. Do it",
    )
    sections = [
        f"# The {title}",
        f"{rng.choice(world.openings)} Use the filesystem tools.",
        f"{rng.choice(requests)} for the {world.records} whose `date` is from {quarter.first} to "
        f"{quarter.last}, both days included. Today is {facts.today}. Follow the procedure as it stands "
        "today, whatever it was in that period. `README.md` says where things are. There is far more here "
        "than you need to read.",
        _GROUND_RULES,
    ]
    return "\n\n".join(sections)
