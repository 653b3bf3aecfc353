"""Comparing product pages, and ordering the best."""

from dataclasses import dataclass
from random import Random

from g6_synth_browser.actions import Action, Follow, PageThrough, Revisit, Solution, Submit
from g6_synth_browser.generators.base import WebBlueprint, WebGenerator, money, new_ids, new_site, web_task
from g6_synth_browser.site.model import ID, Collection, Field, Form, Record, Step
from synth.content import Content

_CATEGORIES = ("Chairs", "Headsets", "Keyboards", "Lamps", "Monitors", "Whiteboards")
_BRANDS = ("Arden", "Brio", "Corvo", "Delta", "Ember", "Fjord", "Gale", "Halo")


@dataclass
class _Product:
    id: str
    name: str
    category: str
    price: int
    shipping: int
    stock: int
    rating: float

    def total(self, units: int) -> int:
        return self.price * units + self.shipping

    def record(self) -> Record:
        return {
            ID: self.id,
            "Name": self.name,
            "Category": self.category,
            "Unit price": money(self.price),
            "Shipping per order": money(self.shipping),
            "In stock": str(self.stock),
            "Rating": f"{self.rating:.1f}",
        }


class WebBestOfferGenerator(WebGenerator):
    """Compare product pages by total cost and stock, and order the cheapest."""

    category = "shopping"

    def blueprint(self, llm: Content, rng: Random) -> WebBlueprint:
        category, *others = rng.sample(_CATEGORIES, 3)
        units, each, (buyer,) = rng.randint(3, 9), self.scale(4, 6, 12), llm.people(1)
        ids = new_ids(rng, "P", each * 3)

        def shelf(name: str) -> list[_Product]:
            prices = sorted(rng.sample(range(4000, 6000, 5), each))
            return [
                _Product(
                    ids.pop(),
                    f"{rng.choice(_BRANDS)} {rng.randint(10, 99)}",
                    name,
                    price,
                    shipping=rng.randrange(0, 1500, 50),
                    stock=rng.randint(units, 40),
                    rating=rng.randint(40, 50) / 10,
                )
                for price in prices
            ]

        rivals = shelf(category)
        # The three with the lowest prices are the traps, and the fourth wins by a little.
        short, poor, heavy, best = rivals[:4]
        best.stock, best.rating = units, 4.0
        short.stock, short.shipping = units - 1, 0
        for dearer in [heavy, *rivals[4:], *self.scale([poor], [poor], [])]:
            dearer.shipping += max(0, best.total(units) - dearer.total(units)) + rng.randrange(5, 300, 5)
        if self.difficulty == "hard":
            poor.rating, poor.shipping = 3.9, 0
        products = [*rivals, *shelf(others[0]), *shelf(others[1])]
        rng.shuffle(products)
        details = ("Name", "Category", "Unit price", "Shipping per order", "In stock", "Rating")
        catalogue = Collection(
            path="/products",
            title="Products",
            table="products",
            columns=self.scale(details, details[:3], details[:3]),
            page_size=5,
            filters=("Category",),
            details=details,
        )
        fields = (
            Field(label="Product ID", pattern=r"P-\d{4}", rule="Give an ID such as P-1234."),
            Field(label="Units", pattern=r"[1-9]\d?", rule="Give a number from 1 to 99."),
            Field(label="Recipient"),
        )
        form = Form(
            path="/order", title="Place an order", table="orders", steps=[Step(title="Item", fields=fields)]
        )
        site = new_site(
            rng, [catalogue, form], {"products": [each.record() for each in products], "orders": []}
        )

        def order(product: _Product, count: int = units) -> Record:
            return {"Product ID": product.id, "Units": str(count), "Recipient": buyer}

        def ordering(product: _Product, count: int = units) -> Solution:
            actions: list[Action] = [
                Follow(link="Products"),
                Submit(button="Show", values={"Category": category}),
            ]
            actions.append(PageThrough())
            if self.difficulty != "easy":
                actions += [Revisit(path=f"/products/{each.id}") for each in products if each in rivals]
            actions += [Follow(link=form.title), Submit(button="Continue", values=order(product, count))]
            actions.append(Submit(button="Submit"))
            return Solution(actions=actions, answer={"Total": money(product.total(count))})

        least_rating = self.scale(0, 0, 4)
        winner = min(
            (each for each in rivals if each.stock >= units and each.rating >= least_rating),
            key=lambda each: each.total(units),
        )
        return web_task(
            site,
            [
                f"We need {units} units of one product in the category {category}. It must have at least "
                f"{units} in stock{', and a rating of 4.0 or more' if least_rating else ''}.",
                "Of those products, find the one with the lowest total: "
                f"the unit price times {units}, plus its shipping once.",
                f"Order it with the form {form.title}, for the recipient `{buyer}`. "
                "An order can't be changed or withdrawn, so submit exactly one.",
            ],
            ordering(winner),
            {
                "stock ignored": ordering(short),
                "rating or shipping ignored": ordering(poor),
                "shipping ignored": ordering(heavy),
                "one unit only": ordering(winner, 1),
            },
            tables={"orders": [order(winner)]},
            answer_form={"Total": "the order's total, such as 1234.50"},
        )
