"""A search, and then a trail of links from page to page."""

from random import Random

from g6_synth_browser.actions import Action, Follow, PageThrough, Revisit, Solution, Submit
from g6_synth_browser.generators.base import WebBlueprint, WebGenerator, new_ids, new_site, web_task
from g6_synth_browser.site.model import ID, Collection, Record
from synth.content import Content

_TEAMS = ("Finance", "Legal", "Logistics", "Research", "Sales", "Support", "Design")
_LEVELS = 5
_HOPS_IN_WORDS = {1: "manager", 2: "manager's manager", 3: "manager's manager's manager"}


class WebSearchTrailGenerator(WebGenerator):
    """Search a staff directory, tell namesakes apart, and follow the chain of managers."""

    category = "web_search"

    def blueprint(self, llm: Content, rng: Random) -> WebBlueprint:
        hops, namesakes = self.scale(1, 2, 3), self.scale(2, 4, 7)
        teams = rng.sample(_TEAMS, namesakes)
        count = namesakes * _LEVELS * 2
        sought, *names = llm.people(count + 1)
        staff = [
            {
                ID: key,
                "Name": name,
                "Extension": str(extension),
                "Room": f"{rng.choice('ABCD')}{rng.randint(100, 499)}",
                "Presence": "In the office",
                "Manager": "None",
                "Deputy": "None",
            }
            for key, name, extension in zip(
                new_ids(rng, "S", count), names, rng.sample(range(2000, 9000), count), strict=True
            )
        ]
        # Each team is a chain from one of the namesakes upwards, and each member of it has a deputy.
        chains = [staff[first : first + _LEVELS] for first in range(0, count // 2, _LEVELS)]
        deputies = staff[count // 2 :]
        for team, chain in zip(teams, chains, strict=True):
            chain[0]["Name"] = sought
            for person, manager in zip(chain, [*chain[1:], None], strict=True):
                deputy = deputies.pop()
                person |= {"Team": team, "Deputy": deputy[ID], "Manager": manager[ID] if manager else "None"}
                deputy |= {"Team": team, "Manager": person[ID]}
                if self.difficulty != "easy" and rng.random() < 0.6:
                    person["Presence"] = "On leave"
        by_id = {person[ID]: person for person in staff}
        rng.shuffle(staff)
        directory = Collection(
            path="/staff",
            title="Staff directory",
            table="staff",
            columns=("Name", "Team"),
            page_size=5,
            searches="Name",
            details=("Name", "Team", "Room", "Extension", "Presence", "Manager", "Deputy"),
            links={"Manager": "Name", "Deputy": "Name"},
        )
        site = new_site(rng, [directory], {"staff": staff})

        def trail(chain: list[Record], length: int, *, heeds_leave: bool = True) -> Solution:
            people = chain[1 : length + 1]
            found = chain[length]
            if heeds_leave and found["Presence"] == "On leave":
                people.append(found := by_id[found["Deputy"]])
            actions: list[Action] = [
                Follow(link=directory.title),
                Submit(button="Show", values={"Search": sought}),
            ]
            actions += [PageThrough(), Revisit(path=f"/staff/{chain[0][ID]}")]
            actions += [Follow(link=person["Name"]) for person in people]
            return Solution(
                actions=actions, answer={key: found[key] for key in ("Name", "Room", "Extension")}
            )

        return web_task(
            site,
            [
                f"An expense claim by {sought}, of the {teams[0]} team, must be signed by their "
                f"{_HOPS_IN_WORDS[hops]}."
                + self.scale("", *[" If that signer is on leave, the signer's deputy signs instead."] * 2),
                "Use the Staff directory to find who must sign it. Several people may have the same name.",
            ],
            trail(chains[0], hops),
            {
                "a namesake": trail(chains[1], hops),
                "a level too low": trail(chains[0], hops - 1),
                "a level too high": trail(chains[0], hops + 1),
                "leave ignored": trail(chains[0], hops, heeds_leave=False),
            },
            answer_form={"Name": "the full name", "Room": "their room", "Extension": "their extension"},
        )
