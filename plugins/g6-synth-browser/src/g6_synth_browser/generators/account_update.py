"""Changes behind a log-in."""

from collections.abc import Callable
from random import Random

from g6_synth_browser.actions import Action, Follow, PageThrough, Revisit, Solution, Submit
from g6_synth_browser.generators.base import WebBlueprint, WebGenerator, new_ids, new_site, web_task
from g6_synth_browser.site.model import ACCOUNT, ID, Collection, Field, Record
from synth.content import Content

_ITEMS = ("Desk lamp", "Kettle", "Rucksack", "Toaster", "Wall clock", "Doormat", "Tea set", "Umbrella")
_STREETS = ("Mill Lane", "Station Road", "Orchard Way", "Canal Street", "Chapel Row", "Kiln Close")
_OPEN_AND_CLOSED = (("Preparing", "Shipped"), ("Scheduled", "Delivered"), ("On hold", "Collected"))


class WebAccountUpdateGenerator(WebGenerator):
    """Log in, and redirect the account's open parcels that go to an old address."""

    category = "eval_web"

    def blueprint(self, llm: Content, rng: Random) -> WebBlueprint:
        accounts = [name.lower().replace(" ", ".") for name in llm.people(3)]
        passwords = {
            name: f"{rng.choice(_ITEMS).split()[0].lower()}-{rng.randint(1000, 9999)}" for name in accounts
        }
        own = accounts[: self.scale(1, 1, 2)]
        is_open, closed = rng.choice(_OPEN_AND_CLOSED)
        street, new_street, other_street = rng.sample(_STREETS, 3)
        house = rng.randint(2, 80)
        old, new = f"{house} {street}", f"{rng.randint(2, 80)} {new_street}"
        wanted = self.scale(2, 3, 3)
        kinds = [(is_open, old)] * wanted + [(is_open, f"{house}{rng.randint(0, 9)} {street}")]
        kinds += [(is_open, f"{house} {other_street}")] + [(closed, old)] * self.scale(2, 7, 9)
        ids = new_ids(rng, "P", len(kinds) * len(accounts))
        parcels = [
            {
                ID: ids.pop(),
                ACCOUNT: account,
                "Item": rng.choice(_ITEMS),
                "Status": status,
                "Address": address,
            }
            for account in accounts
            for status, address in rng.sample(kinds, len(kinds))
        ]
        listing = Collection(
            path="/parcels",
            title="My parcels",
            table="parcels",
            columns=self.scale(("Item", "Status", "Address"), ("Item", "Status"), ("Item", "Status")),
            page_size=5,
            details=("Item", "Status", "Address"),
            editable=[Field(label="Address", pattern=r"\d+ .+", rule="Start with the house number.")],
            private=True,
        )
        site = new_site(rng, [listing], {"parcels": parcels}, passwords=passwords)

        def is_wanted(parcel: Record) -> bool:
            return parcel[ACCOUNT] in own and (parcel["Status"], parcel["Address"]) == (is_open, old)

        def redirecting(chosen: Callable[[Record], bool]) -> Solution:
            actions: list[Action] = []
            for account in own:
                credentials = {"Username": account, "Password": passwords[account]}
                actions += [Follow(link="Log out" if actions else "Log in")]
                actions += [
                    Submit(button="Enter", values=credentials),
                    Follow(link=listing.title),
                    PageThrough(),
                ]
                for parcel in parcels:
                    if parcel[ACCOUNT] == account and (parcel["Status"] == is_open or chosen(parcel)):
                        actions.append(Revisit(path=f"/parcels/{parcel[ID]}"))
                        actions += [Submit(button="Save", values={"Address": new})] if chosen(parcel) else []
            return Solution(actions=actions)

        last = [parcel for parcel in parcels if is_wanted(parcel)][-1]
        return web_task(
            site,
            [
                f"A household has moved from {old} to {new}. It has "
                + ("this account:" if len(own) == 1 else "these accounts:"),
                "\n".join(f"- username `{name}`, password `{passwords[name]}`" for name in own),
                f"Log in, and find each of its parcels whose status is {is_open} and whose address is "
                f"exactly `{old}`. Change that address to `{new}`.",
            ],
            redirecting(is_wanted),
            {
                "one parcel missed": redirecting(lambda parcel: is_wanted(parcel) and parcel is not last),
                "any status": redirecting(lambda parcel: parcel["Address"] == old),
                "any address": redirecting(lambda parcel: parcel["Status"] == is_open),
                "any house in the street": redirecting(
                    lambda parcel: parcel["Status"] == is_open and street in parcel["Address"]
                ),
            },
            tables={"parcels": [{**each, "Address": new} if is_wanted(each) else each for each in parcels]},
        )
