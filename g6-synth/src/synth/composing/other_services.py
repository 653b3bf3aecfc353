"""Chains for a service that keeps its records in something other than files, such as a database."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from synth.blueprint import Discard
from synth.composing.catalogue import installed
from synth.composing.chain import Chain, draw_chain, draw_outline
from synth.composing.levels import LEVELS
from synth.composing.parts.base import Delivery, Step
from synth.composing.worlds.world import populate
from synth.content import Content
from synth.generating.base import Difficulty

__all__ = ["Chain", "chain_for_service"]

_CHAIN_TRIES = 30


def chain_for_service(
    difficulty: Difficulty,
    llm: Content,
    rng: Random,
    *,
    deliveries: Sequence[type[Delivery]],
    supports: Callable[[Step], bool],
    register_place: str,
    times_the_records: int = 1,
) -> Chain:
    """A chain over a drawn world, with no mess, in which every rule matters and one of `deliveries` is last.

    `supports` holds for each step, and for each misreading of one. `register_place` is how the wording
    names a register, such as "the table `{}`". Raises `Discard` if no such chain is found.
    """
    level, parts = LEVELS[difficulty], installed()._replace(deliveries=deliveries)
    size = level.size._replace(records=level.size.records * times_the_records)
    level = level._replace(longest_answer=size.records)
    facts = replace(populate(rng.choice(parts.worlds), size, llm, rng), register_place=register_place)
    outline = draw_outline(level, rng)
    for _ in range(_CHAIN_TRIES):
        chain = draw_chain(facts, outline, level, parts, rng)
        steps = [link.step for link in chain.links] + [step for _, _, step in chain.mistaken_steps()]
        if all(supports(step) for step in steps if step):
            return chain
    raise Discard("no chain was found whose steps the service supports")
