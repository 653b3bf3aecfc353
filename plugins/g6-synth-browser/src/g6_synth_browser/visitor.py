"""Carries out actions on a site's real HTML with no browser, which is what makes self-checks quick."""

from collections.abc import Iterable
from html.parser import HTMLParser
from urllib.parse import urlencode

from g6.core import Refusal
from g6_synth_browser.actions import Action, Follow, PageThrough, Revisit, Submit
from g6_synth_browser.codes import STUCK
from g6_synth_browser.site.model import Site
from g6_synth_browser.site.pages import Request, respond


class Visitor:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._cookie = ""
        self._linked_so_far: set[str] = set()
        self.posts: list[Request] = []
        self.tables = site.fresh_tables()
        self._load("/")

    def do(self, actions: Iterable[Action]) -> "Visitor":
        for action in actions:
            match action:
                case Follow(link=link) if link in self._page.links:
                    self._load(self._page.links[link])
                case Revisit(path=path) if path in self._linked_so_far:
                    self._load(path)
                case PageThrough():
                    while "Next" in self._page.links:
                        self._load(self._page.links["Next"])
                case Submit() if self._page.takes(action):
                    self._submit(action)
                case _:
                    raise Refusal(STUCK, f"The solution needs {action!r}, which the page doesn't offer.")
        return self

    def _submit(self, action: Submit) -> None:
        page = self._page
        values = {**page.values, **action.values, **page.buttons[action.button]}
        if page.form["method"] == "post":
            self._load(page.form["action"], values)
        else:
            self._load(f"{page.form['action']}?{urlencode(values)}")

    def _load(self, target: str, posted: dict[str, str] | None = None) -> None:
        request = Request(target, self._cookie, posted)
        if posted is not None:
            self.posts.append(request)
        response = respond(self._site, self.tables, request)
        self._cookie = response.cookie or self._cookie
        if response.location:
            self._load(response.location)
            return
        self._page = _Page(response.html)
        self._linked_so_far.update(self._page.links.values())


class _Page(HTMLParser):
    """A page's links and its one form. A field's name is its label."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.links: dict[str, str] = {}
        self.form: dict[str, str] = {}
        self.values: dict[str, str] = {}
        self.buttons: dict[str, dict[str, str]] = {}
        self._choices: dict[str, list[str] | None] = {}
        self._select = ""
        self._open_tag: tuple[str, dict[str, str]] = ("", {})
        self.feed(html)

    def takes(self, action: Submit) -> bool:
        return action.button in self.buttons and all(
            label in self._choices and value in (self._choices[label] or [value])
            for label, value in action.values.items()
        )

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self._open_tag = tag, given
        match tag, given:
            case "form", _:
                self.form = given
            case "input", {"type": "hidden", "name": name, "value": value}:
                self.values[name] = value
            case "input", {"type": "checkbox", "name": name}:
                self.values[name], self._choices[name] = "yes" if "checked" in given else "no", ["yes", "no"]
            case "input" | "select", {"name": name}:
                self.values[name], self._choices[name], self._select = given.get("value", ""), None, name
            case "option", {"value": value}:
                self._choices[self._select] = [*(self._choices[self._select] or []), value]
                if "selected" in given:
                    self.values[self._select] = value

    def handle_data(self, data: str) -> None:
        match self._open_tag:
            case "a", {"href": href}:
                self.links.setdefault(data, href)
            case "button", given:
                self.buttons[data] = {given["name"]: given["value"]} if "name" in given else {}
        self._open_tag = "", {}
