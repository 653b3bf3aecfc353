"""A form of several steps, filled in from messages that correct each other."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from g6_synth_browser.actions import Action, Follow, PageThrough, Revisit, Solution, Submit
from g6_synth_browser.generators.base import WebBlueprint, WebGenerator, new_ids, new_site, web_task
from g6_synth_browser.site.model import ID, Collection, Field, Form, Record, Step
from g6_synth_browser.visitor import Visitor
from synth.content import Content

_OFFERS = (
    ("Workshop", ("Bookbinding", "Pottery", "Screen printing", "Woodturning")),
    ("Tour", ("Old town", "Lighthouse", "Salt marsh", "Vineyard")),
    ("Course", ("First aid", "Food hygiene", "Fire safety", "Bookkeeping")),
)
_MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True)
class _Booking:
    name: str
    phone: str
    offer: str
    day: date
    seats: int
    parking: bool

    @property
    def email(self) -> str:
        return f"{self.name.lower().replace(' ', '.')}@example.com"

    @property
    def day_in_words(self) -> str:
        return f"{self.day.day} {_MONTHS.split()[self.day.month - 1]} {self.day.year}"

    def request(self) -> str:
        return (
            f"Please book {self.seats} seats for {self.offer} on {self.day_in_words}. "
            f"We {'will need' if self.parking else 'will not need'} parking. "
            f"You can reach me at {self.email} or on ({self.phone[:3]}) {self.phone[3:6]}-{self.phone[6:]}."
        )

    def by_step(self, kind: str) -> list[Record]:
        return [
            {"Full name": self.name, "Email": self.email, "Phone": self.phone},
            {kind: self.offer, "Date": self.day.isoformat(), "Seats": str(self.seats)},
            {"Needs parking": "yes" if self.parking else "no", "Accept the terms": "yes"},
        ]


class WebFormWizardGenerator(WebGenerator):
    """Book for a customer through a validated form of three steps, from their messages."""

    category = "eval_web"

    def blueprint(self, llm: Content, rng: Random) -> WebBlueprint:
        kind, offers = rng.choice(_OFFERS)
        histories = [
            _history(name, offers, self.scale(0, 1, 3), rng) for name in llm.people(self.scale(4, 6, 7))
        ]
        inbox = _inbox(histories, rng)
        form = _form(kind, offers)
        messages = Collection(
            path="/inbox",
            title="Inbox",
            table="messages",
            columns=("From", "Sent"),
            details=("From", "Sent", "Message"),
        )
        site = new_site(rng, [messages, form], {"messages": inbox, "bookings": []})
        first, final = histories[0][0][0], histories[0][-1][0]
        reading: list[Action] = [Follow(link="Inbox"), PageThrough()]
        reading += [Revisit(path=f"/inbox/{each[ID]}") for each in inbox if each["From"] == final.name]

        def booking(*bookings: _Booking) -> Solution:
            actions = list(reading)
            for each in bookings:
                actions.append(Follow(link=form.title))
                actions += [Submit(button="Continue", values=values) for values in each.by_step(kind)]
                actions.append(Submit(button="Submit"))
            reference = Visitor(site).do(actions).tables["bookings"][0][ID]
            return Solution(actions=actions, answer={"Reference": reference})

        return web_task(
            site,
            [
                f"{final.name} has written to the Inbox to ask for a booking. Read all their messages: "
                "where two differ, the one sent later is right.",
                f"Make that booking with the form {form.title}, in their name as the Inbox spells it, and "
                "accept the terms for them. The form rejects a value in the wrong format, and says why. "
                "A booking can't be changed or withdrawn, so submit exactly one.",
            ],
            booking(final),
            {
                "the first message alone": booking(first),
                "the last correction missed": booking(histories[0][-2:][0][0]),
                "another customer": booking(histories[1][-1][0]),
                "parking the wrong way": booking(replace(final, parking=not final.parking)),
                "submitted twice": booking(final, final),
            },
            tables={
                "bookings": [{key: value for step in final.by_step(kind) for key, value in step.items()}]
            },
            answer_form={"Reference": "the reference that the site gives you"},
        )


def _history(name: str, offers: tuple[str, ...], changes: int, rng: Random) -> list[tuple[_Booking, str]]:
    """Each message of one customer, with the booking as it then stands."""
    phone = f"{rng.randint(201, 989)}555{rng.randint(100, 199):04}"
    day = date(2027, 1, 10) + timedelta(rng.randrange(300))
    booking = _Booking(name, phone, rng.choice(offers), day, rng.randint(2, 6), rng.random() < 0.5)
    history = [(booking, booking.request())]
    for change in rng.sample(["day", "day", "seats", "offer"], changes):
        if change == "day":
            booking = replace(booking, day=booking.day + timedelta(rng.randint(1, 20)))
            words = f"We can't make that date. Please move us to {booking.day_in_words}."
        elif change == "seats":
            booking = replace(booking, seats=booking.seats + rng.randint(1, 3))
            words = f"Our party has grown, so we need {booking.seats} seats in all."
        else:
            booking = replace(booking, offer=rng.choice([each for each in offers if each != booking.offer]))
            words = f"We would rather do {booking.offer}. The rest stays the same."
        history.append((booking, words))
    return history


def _inbox(histories: list[list[tuple[_Booking, str]]], rng: Random) -> list[Record]:
    ids = new_ids(rng, "M", sum(map(len, histories)))
    inbox = [
        {
            ID: ids.pop(),
            "From": booking.name,
            "Sent": str(date(2026, 9, 1) + timedelta(day)),
            "Message": words,
        }
        for history in histories
        for (booking, words), day in zip(history, sorted(rng.sample(range(90), len(history))), strict=True)
    ]
    return sorted(inbox, key=lambda message: (message["Sent"], message[ID]), reverse=True)


def _form(kind: str, offers: tuple[str, ...]) -> Form:
    contact = (
        Field(label="Full name"),
        Field(label="Email", pattern=r"[^@ ]+@[^@ ]+", rule="Give an email address."),
        Field(label="Phone", pattern=r"\d{10}", rule="Give ten digits, and nothing else."),
    )
    visit = (
        Field(label=kind, options=offers),
        Field(label="Date", pattern=r"\d{4}-(0[1-9]|1[0-2])-[0-3]\d", rule="Write the date as YYYY-MM-DD."),
        Field(label="Seats", pattern=r"[1-9]\d?", rule="Give a number from 1 to 99."),
    )
    extras = (
        Field(label="Needs parking", checkbox=True),
        Field(label="Accept the terms", checkbox=True, pattern="yes", rule="The terms must be accepted."),
    )
    steps = {"Contact": contact, kind: visit, "Extras": extras}
    return Form(
        path="/book",
        title="New booking",
        table="bookings",
        steps=[Step(title=title, fields=fields) for title, fields in steps.items()],
    )
