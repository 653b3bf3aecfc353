"""A solution as calls to the Playwright server, with each element found in the last snapshot."""

import json
import re
from collections.abc import Generator, Mapping
from typing import Any

from g6.core import Refusal
from g6_synth_browser.actions import Action, Follow, PageThrough, Revisit, Solution, Submit
from g6_synth_browser.codes import STUCK
from g6_synth_browser.site.model import Site
from synth.service import Script, Turn

_Call = tuple[str, Mapping[str, Any]]
_Looking = Generator[Turn, list[str], str]


def gold_script(site: Site, solution: Solution) -> Script:
    snapshot = yield from _then_look("I will open the site.", ("browser_navigate", {"url": site.address}))
    for action in solution.actions:
        snapshot = yield from _perform(action, site, snapshot)
    yield Turn(solution.last_words)


def _perform(action: Action, site: Site, snapshot: str) -> _Looking:
    match action:
        case Follow(link=link):
            return (yield from _then_look(f"I will open {link}.", _click(snapshot, "link", link)))
        case Revisit(path=path):
            visit = "browser_navigate", {"url": site.address + path[1:]}
            return (yield from _then_look(f"I will go to {path}.", visit))
        case PageThrough():
            while _find(snapshot, "link", "Next"):
                snapshot = yield from _then_look("There is another page.", _click(snapshot, "link", "Next"))
            return snapshot
        case Submit(button=button) if not action.values:
            return (yield from _then_look(f"I will press {button}.", _click(snapshot, "button", button)))
        case Submit(button=button, values=values):
            fill = "browser_fill_form", {"fields": [_field(snapshot, *entry) for entry in values.items()]}
            press = _click(snapshot, "button", button)
            return (yield from _then_look(f"I will fill in the form and press {button}.", fill, press))


def _then_look(words: str, *calls: _Call) -> _Looking:
    """The server writes an action's snapshot to a file, so the agent must ask for its own."""
    results = yield Turn(words, [*calls, ("browser_snapshot", {})])
    return results[-1]


def _click(snapshot: str, role: str, name: str) -> _Call:
    return "browser_click", {"element": f"{name} {role}", "target": _require(snapshot, role, name)["ref"]}


def _field(snapshot: str, label: str, value: str) -> dict[str, str]:
    found = _require(snapshot, "textbox|combobox|checkbox", label)
    if found["role"] == "checkbox":
        value = json.dumps(value == "yes")
    return {"name": label, "type": found["role"], "target": found["ref"], "value": value}


def _require(snapshot: str, roles: str, name: str) -> re.Match[str]:
    if found := _find(snapshot, roles, name):
        return found
    raise Refusal(
        STUCK, f"The solution needs `{name}`, and the browser shows: {' '.join(snapshot.split())[:300]}"
    )


def _find(snapshot: str, roles: str, name: str) -> re.Match[str] | None:
    """A snapshot is YAML, with lines such as `- link "Next" [ref=e12] [cursor=pointer]:`."""
    quoted = re.escape(json.dumps(name, ensure_ascii=False)).replace("'", "''?")
    return re.search(rf"^ *- '?(?P<role>{roles}) {quoted}.*?\[ref=(?P<ref>\w+)\]", snapshot, re.MULTILINE)
