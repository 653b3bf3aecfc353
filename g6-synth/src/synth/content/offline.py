"""Workplace prose and file names made without a model."""

import threading
from collections.abc import Sequence
from random import Random
from typing import Any

__all__ = ["SENTENCES"]

SENTENCES = (
    "{person} met the team from {company} in {city} to go over the {thing}.",
    "The {thing} for {month} is {state}, and {person} will follow up on {day}.",
    "{company} asked for {number} more days to finish the {thing}.",
    "We agreed to {goal} before the end of {month}.",
    "According to {person}, the {team} team has closed {number} of the open requests.",
    "Please send the revised {thing} to {person} by {day}.",
    "Orders from the {city} office rose by {number} percent in {month}.",
    "The {team} team found {number} errors in the {thing} and has corrected most of them.",
    "{person} will be in {city} on {day}, so the review of the {thing} moves to next week.",
    "Our contract with {company} ends in {month} unless the {team} team renews it.",
    "Nobody has signed off on the {thing} yet, although {person} thinks it is {state}.",
    "A shipment of {number} units left {city} on {day} and should reach {company} soon.",
    "The main aim for {month} is to {goal}.",
    "{person} suggested moving the {thing} to the {team} team, which has more time.",
    "Costs in {city} were {number} percent lower than the {thing} assumed.",
    "On {day} the {team} team will present a plan to {goal}.",
    "Feedback from {company} on the {thing} was mostly positive.",
    "If the {thing} is still {state} on {day}, call {person}.",
    "About {number} people attended the {team} workshop in {city}.",
    "{person} has kept a copy of last year's {thing} for comparison.",
    "The auditors from {company} want to see the {thing} from {month}.",
    "It took {number} hours to update the {thing} after the move to {city}.",
    "Both {person} and the {team} team would rather {goal} first.",
    "Questions about the {thing} should go to {person} until {month}.",
)
_WORDS = {
    "thing": "budget,forecast,roadmap,inventory,schedule,proposal,invoice,survey,handbook,audit,"
    "price list,floor plan,risk register,training plan,release checklist,travel policy",
    "state": "on track,behind schedule,nearly done,under review,on hold,ready to send",
    "team": "finance,design,support,sales,legal,logistics,research,marketing,facilities,hiring",
    "month": "January,February,March,April,May,June,July,August,September,October,November,December",
    "day": "Monday,Tuesday,Wednesday,Thursday,Friday",
}
_VOCABULARY = {slot: words.split(",") for slot, words in _WORDS.items()}
_VOCABULARY["number"] = [str(number) for number in range(2, 96)]
_FAKER_SLOTS = {"person": "first_name", "company": "company", "city": "city", "goal": "bs"}
_CAST_SIZE = 4
_NAME_ENDINGS = ("notes", "draft", "summary", "final", "memo", "update", "review", "v2", "v3", "q1", "q3")

_per_thread = threading.local()


def faker_with(rng: Random) -> Any:
    """This thread's Faker, drawing on `rng`."""
    if not hasattr(_per_thread, "faker"):
        from faker import Factory

        _per_thread.faker = Factory.create("en_US", use_weighting=False)
    _per_thread.faker.random = rng
    return _per_thread.faker


class Prose:
    """Fills the slots of sentences. The same few people and places recur, as they would in one office."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._choices = dict(_VOCABULARY)

    def __getitem__(self, slot: str) -> str:
        if slot not in self._choices:
            make = getattr(faker_with(self._rng), _FAKER_SLOTS[slot])
            self._choices[slot] = [make() for _ in range(_CAST_SIZE)]
        choices = self._choices[slot]
        # `choice` takes three times as long, and this is the most called line of a run.
        return choices[int(self._rng.random() * len(choices))]

    def paragraph(self, sentences: Sequence[str]) -> str:
        chosen = self._rng.sample(sentences, min(self._rng.randint(2, 4), len(sentences)))
        return " ".join(sentence.format_map(self) for sentence in chosen)

    def file_name(self) -> str:
        opening = self[self._rng.choice(["team", "month", "person", "team"])]
        return f"{opening} {self['thing']} {self._rng.choice(_NAME_ENDINGS)}"

    def person(self) -> str:
        faker = faker_with(self._rng)
        return f"{faker.first_name()} {faker.last_name()}"
