"""Many small edits, by rules that the site itself states."""

from dataclasses import dataclass, replace
from random import Random

from g6_synth_browser.actions import Action, Follow, PageThrough, Revisit, Solution, Submit
from g6_synth_browser.generators.base import WebBlueprint, WebGenerator, new_ids, new_site, web_task
from g6_synth_browser.site.model import ID, Article, Collection, Field, Record
from synth.content import Content

_TOPICS = ("Billing", "Delivery", "Log-in", "Outage", "Privacy", "Returns")
_TEAMS = ("Amber", "Cobalt", "Indigo", "Olive", "Scarlet")
_KEY_ACCOUNTS, _NOBODY = "Key accounts", "Unassigned"


@dataclass(frozen=True)
class _Policy:
    team_of: dict[str, str]
    urgent_from: int | None
    key_plan: str | None

    def paragraphs(self) -> list[str]:
        rules = [f"{topic} tickets go to the {team} team." for topic, team in self.team_of.items()]
        if self.key_plan:
            rules.append(f"Whatever its topic, a ticket on the {self.key_plan} plan goes to {_KEY_ACCOUNTS}.")
        if self.urgent_from:
            rules.append(
                f"A ticket's priority is Urgent if {self.urgent_from} or more users are affected, "
                "and otherwise Normal."
            )
        return rules

    def triage(self, ticket: Record) -> Record:
        values = {"Team": _KEY_ACCOUNTS if ticket["Plan"] == self.key_plan else self.team_of[ticket["Topic"]]}
        if self.urgent_from:
            values["Priority"] = "Urgent" if int(ticket["Users affected"]) >= self.urgent_from else "Normal"
        return values


class WebTicketTriageGenerator(WebGenerator):
    """Route each open, unassigned ticket by the rules on the site's policy page."""

    category = "eval_web"

    def blueprint(self, llm: Content, rng: Random) -> WebBlueprint:
        topics, threshold = rng.sample(_TOPICS, 4), rng.randrange(10, 60, 5)
        policy = _Policy(
            dict(zip(topics, rng.sample(_TEAMS, 4), strict=True)),
            urgent_from=self.scale(None, threshold, threshold),
            key_plan=self.scale(None, None, "Enterprise"),
        )
        waiting = self.scale(2, 4, 7)
        states = [("Open", _NOBODY)] * waiting + [("Closed", _NOBODY)] * 2
        states += [(rng.choice(("Open", "Closed")), rng.choice(_TEAMS)) for _ in range(self.scale(8, 22, 40))]
        tickets = [
            {
                ID: key,
                "Reporter": reporter,
                "Topic": rng.choice(topics),
                "Plan": "Enterprise" if number == 2 else rng.choice(("Free", "Standard")),
                # The first two tickets lie on either side of the threshold.
                "Users affected": str(threshold - number if number < 2 else rng.randint(1, 90)),
                "Status": status,
                "Team": team,
                "Priority": "Not set" if team == _NOBODY else rng.choice(("Normal", "Urgent")),
            }
            for number, (key, reporter, (status, team)) in enumerate(
                zip(new_ids(rng, "T", len(states)), llm.people(len(states)), states, strict=True)
            )
        ]
        to_route, closed = tickets[:waiting], tickets[waiting : waiting + 2]
        rng.shuffle(tickets)
        editable = [
            Field(label="Team", options=(_NOBODY, *_TEAMS, _KEY_ACCOUNTS)),
            Field(label="Priority", options=("Not set", "Normal", "Urgent")),
        ]
        listing = Collection(
            path="/tickets",
            title="Tickets",
            table="tickets",
            columns=("Reporter", "Topic", "Status", "Team"),
            filters=("Status",),
            details=("Reporter", "Topic", "Plan", "Users affected", "Status", "Team", "Priority"),
            editable=editable,
        )
        rules = Article(path="/policy", title="Triage policy", paragraphs=policy.paragraphs())
        site = new_site(rng, [listing, rules], {"tickets": tickets})

        def routing(chosen: list[Record], rule: _Policy = policy, status: str = "Open") -> Solution:
            actions: list[Action] = [Follow(link=rules.title), Follow(link=listing.title)]
            actions += [Submit(button="Show", values={"Status": status}), PageThrough()]
            for ticket in (ticket for ticket in tickets if ticket in chosen):
                actions += [
                    Revisit(path=f"/tickets/{ticket[ID]}"),
                    Submit(button="Save", values=rule.triage(ticket)),
                ]
            return Solution(actions=actions)

        to_set = "team and priority" if policy.urgent_from else "team"
        return web_task(
            site,
            [
                f"In Tickets, find every ticket whose status is Open and whose team is {_NOBODY}.",
                f"Set the {to_set} of each as the page {rules.title} says, and save it.",
            ],
            routing(to_route),
            {
                "one ticket missed": routing(to_route[1:]),
                "closed tickets too": routing(to_route + closed, status=""),
                "the threshold left out": routing(to_route, replace(policy, urgent_from=threshold + 1)),
                "no priority": routing(to_route, replace(policy, urgent_from=None)),
                "the plan ignored": routing(to_route, replace(policy, key_plan=None)),
            },
            tables={
                "tickets": [each | policy.triage(each) if each in to_route else each for each in tickets]
            },
        )
