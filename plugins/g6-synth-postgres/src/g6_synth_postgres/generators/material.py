"""The businesses that tasks are set in, and pieces of realistic rows."""

from collections.abc import Sequence
from datetime import date, timedelta
from random import Random

from g6_synth_postgres.scripts.tables import Row, Rules
from synth.content import Content

_ROLES = ("business", "person", "group", "event", "item")
_BUSINESSES = (
    ("online shop", "customer", "region", "order", "product"),
    ("clinic network", "patient", "clinic", "appointment", "treatment"),
    ("gym chain", "member", "club", "booking", "course"),
    ("hotel group", "guest", "hotel", "reservation", "package"),
    ("language school", "student", "school", "enrolment", "workshop"),
    ("tool hire firm", "client", "depot", "rental", "tool"),
    ("theatre trust", "patron", "venue", "purchase", "performance"),
    ("ferry line", "passenger", "port", "ticket", "crossing"),
    ("wholesaler", "buyer", "warehouse", "shipment", "article"),
)
_AWKWARD_SURNAMES = ("O'Brien", "D'Angelo", "Müller", "Núñez", "Smith-Jones", "van der Berg", "McAllister")
_DOMAINS = ("example.com", "example.org", "example.net", "mail.example", "post.example")


def business(rng: Random) -> Rules:
    """One business's nouns. Each takes `s` in the plural, which is its table's name."""
    return dict(zip(_ROLES, rng.choice(_BUSINESSES), strict=True))


def names(llm: Content, rng: Random, count: int) -> list[tuple[str, str]]:
    """First and last names; about one surname in six needs care in SQL."""
    pairs = [name.split() for name in llm.people(count)]
    return [(first, rng.choice(_AWKWARD_SURNAMES) if rng.random() < 1 / 6 else last) for first, last in pairs]


def places(llm: Content, count: int) -> list[str]:
    return llm.phrases(count, "town names", llm.fake.city)


def email(rng: Random, first_name: str, number: int) -> str:
    return f"{first_name.lower()}{rng.choice(['', '.', '_'])}{number}@{rng.choice(_DOMAINS)}"


def some_day(rng: Random) -> date:
    return date(2021, 1, 1) + timedelta(days=rng.randrange(1500))


def numbered(rng: Random, rows: Sequence[Row]) -> list[Row]:
    """The rows shuffled, with rising ids that have gaps, so that no id gives a planted row away."""
    first = rng.choice([1, 100, 1000])
    ids = sorted(rng.sample(range(first, first + 2 * len(rows)), len(rows)))
    return [{"id": number, **row} for number, row in zip(ids, rng.sample(rows, len(rows)), strict=True)]
