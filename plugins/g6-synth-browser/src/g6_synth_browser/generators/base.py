"""What every browser generator shares."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

from g6_synth_browser import judging
from g6_synth_browser.actions import Solution, answer_block
from g6_synth_browser.site.model import Page, Site, Tables
from synth.blueprint import Blueprint
from synth.generators import BlueprintGenerator
from synth.inlining import inline_modules, render_constants

WebBlueprint = Blueprint[Site, Solution]

_PLACES = ("Alder", "Birch", "Cedar", "Harbour", "Juniper", "Larch", "Maple", "Quarry", "Rowan", "Summit")
_FIRMS = ("Works", "Supply", "Partners", "Trading", "Group", "House")
_RUN = 'if __name__ == "__main__":\n    main(TABLES, ANSWER)\n'


class WebGenerator(BlueprintGenerator):
    service = "playwright"


def new_site(rng: Random, pages: Sequence[Page], tables: Tables, **more: Any) -> Site:
    title = f"{rng.choice(_PLACES)} {rng.choice(_FIRMS)}"
    name = f"{title.split()[0].lower()}-{rng.getrandbits(32):08x}"
    return Site(name=name, title=title, pages=pages, tables=tables, secret=f"{rng.getrandbits(64):x}", **more)


def new_ids(rng: Random, letter: str, count: int) -> list[str]:
    """Random IDs such as `T-4821`, whose order gives no planted record away."""
    return [f"{letter}-{number}" for number in rng.sample(range(1000, 10_000), count)]


def money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def web_task(
    site: Site,
    instructions: Iterable[str],
    solution: Solution,
    near_misses: Mapping[str, Solution],
    *,
    tables: Tables | None = None,
    answer_form: Mapping[str, str] | None = None,
) -> WebBlueprint:
    """`tables` are those that the site can change, as they should end; a new record has no ID there.

    They come from the generator's own facts, so that the self-check compares them with the real site.
    `answer_form` says what each line of the answer holds."""
    parts = [f"Use the Playwright tools on the site of {site.title}, at {site.address}", *instructions]
    if tables:
        parts.append("Change nothing else on the site.")
    if answer_form:
        parts.append("End your last message with this block, with your values after the bars:")
        parts.append(answer_block(dict(answer_form)))
    constants = render_constants({"TABLES": tables or {}, "ANSWER": solution.answer})
    return Blueprint(
        state=site,
        description="\n\n".join(filter(None, parts)) + "\n",
        verifier=f"{inline_modules(judging)}\n\n{constants}\n{_RUN}",
        solution=solution,
        near_misses={name: miss for name, miss in near_misses.items() if miss != solution},
    )
