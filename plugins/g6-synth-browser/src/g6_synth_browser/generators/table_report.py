"""Figures from a table that is filtered and spread over pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from g6_synth_browser.actions import Action, Follow, PageThrough, Solution, Submit
from g6_synth_browser.generators.base import WebBlueprint, WebGenerator, money, new_ids, new_site, web_task
from g6_synth_browser.site.model import ID, Collection, Record
from synth.content import Content

_SUBJECTS = (
    ("Orders", "Region", ("North", "South", "West"), ("Paid", "Refunded", "Pending")),
    ("Invoices", "Office", ("Leeds", "Porto", "Turin"), ("Settled", "Overdue", "Disputed")),
    ("Bookings", "Channel", ("Web", "Phone", "Agent"), ("Confirmed", "Cancelled", "Waiting")),
    ("Claims", "Cover", ("Home", "Motor", "Travel"), ("Approved", "Declined", "In review")),
)


@dataclass(frozen=True)
class _Row:
    id: str
    customer: str
    group: str
    status: str
    day: date
    cents: int

    def record(self, group_label: str) -> Record:
        return {
            ID: self.id,
            "Customer": self.customer,
            group_label: self.group,
            "Status": self.status,
            "Date": self.day.isoformat(),
            "Amount": money(self.cents),
        }


class WebTableReportGenerator(WebGenerator):
    """Count and add up the matching rows of a paged, filtered table."""

    category = "eval_web"

    def blueprint(self, llm: Content, rng: Random) -> WebBlueprint:
        title, group_label, groups, statuses = rng.choice(_SUBJECTS)
        group, status = rng.choice(groups), rng.choice(statuses)
        page_size, count = rng.choice((8, 10)), self.scale(36, 66, 120)
        since = date(2025, 3, 1) + timedelta(rng.randrange(200))
        customers, ids = llm.people(12), new_ids(rng, title[0], count)
        # The first row lies on both limits, the second a day too early, and the third too small.
        limit = rng.randrange(10_000, 30_000, 1000)
        amounts = [limit, limit + 2, limit - 2, *rng.sample(range(1501, 90_000, 2), count - 3)]
        rows = []
        for number, cents in enumerate(amounts):
            offset = (0, -1, 1)[number] if number < 3 else rng.randint(-50, 90)
            own_status = status if number < 4 else statuses[number // 3 % 3]
            own_group = group if number < 4 else groups[number % 3]
            rows.append(
                _Row(
                    ids[number],
                    rng.choice(customers),
                    own_group,
                    own_status,
                    since + timedelta(offset),
                    cents,
                )
            )
        rng.shuffle(rows)
        first_day = self.scale(date.min, since, since)
        least = self.scale(0, 0, limit)

        listing = Collection(
            path=f"/{title.lower()}",
            title=title,
            table=title.lower(),
            columns=("Customer", group_label, "Status", "Date", "Amount"),
            page_size=page_size,
            filters=(group_label,),
        )
        site = new_site(rng, [listing], {listing.table: [row.record(group_label) for row in rows]})
        reading: list[Action] = [
            Follow(link=title),
            Submit(button="Show", values={group_label: group}),
            PageThrough(),
        ]

        def report(among: Sequence[_Row], first: date = first_day, any_status: bool = False) -> Solution:
            kept = [
                r for r in among if (any_status or r.status == status) and r.day >= first and r.cents >= least
            ]
            largest = max(kept, key=lambda row: row.cents).id if kept else "none"
            total = money(sum(row.cents for row in kept))
            return Solution(
                actions=reading, answer={"Count": str(len(kept)), "Total": total, "Largest": largest}
            )

        in_group = [row for row in rows if row.group == group]
        conditions = [f"- {group_label} is {group}", f"- Status is {status}"]
        conditions += [f"- Date is {since} or later"] if first_day == since else []
        conditions += [f"- Amount is at least {money(least)}"] if least else []
        return web_task(
            site,
            [
                f"In {title}, find every row that meets all of these conditions:",
                "\n".join(conditions),
                "Report how many there are, the sum of their amounts, and which has the largest amount.",
            ],
            report(in_group),
            {
                "only the first page": report(in_group[:page_size]),
                "no filter": report(rows),
                "any status": report(in_group, any_status=True),
                "the first day left out": report(in_group, since + timedelta(1)),
                "a day too many": report(in_group, since - timedelta(1)),
            },
            answer_form={
                "Count": "a whole number",
                "Total": "a sum such as 1234.50",
                "Largest": "the row's ID",
            },
        )
