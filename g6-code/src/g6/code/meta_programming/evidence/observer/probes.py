"""What instrumented code calls. Each probe notes what it is given and hands it back, and never raises."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType
from typing import Any

from .objects import Description, describe_receiver, homes_of, keyword_takers, project_classes
from .places import name_at

ran: set[str] = set()
"""The places that have run since the last report."""
unreported: list[tuple[str, str, Description]] = []
"""A place that spells a name, the place that looked the name up if that is another, and what it met."""

_sightings: set[tuple[str, str, Description]] = set()
_latest: dict[str, object] = {}
_described: dict[tuple[str, int], object] = {}
_takers: dict[str, list[tuple[tuple[str, ...], Description]]] = {}
_origins: dict[int, tuple[str, str]] = {}
_NAMESPACES = (type, ModuleType)


class _Letter(str):
    """Python has only one plain string for each letter."""

    __slots__ = ()


class _Texts(dict[str, str]):
    """A string object of its own for each place, so that it is recognised wherever it is passed."""

    def __missing__(self, place: str) -> str:
        # While this one is held, Python can't make the copy its shared string for the name.
        shared = sys.intern(name_at(place))
        self[place] = text = "".join(list(shared)) if len(shared) > 1 else _Letter(shared)
        _origins[id(text)] = place, shared
        return text


texts = _Texts()


def _note(place: str, through: str, description: Description) -> None:
    if (place, through, description) not in _sightings:
        _sightings.add((place, through, description))
        unreported.append((place, through, description))


def receiver(place: str, obj: Any) -> Any:
    kind, latest = type(obj), _latest.get(place, _latest)
    if latest is kind or latest is obj:
        return obj
    try:
        key = obj if issubclass(kind, _NAMESPACES) else obj.__self_class__ if kind is super else kind
        if (place, id(key)) not in _described:
            description, is_typical = describe_receiver(obj, name_at(place))
            _note(place, "", description)
            if not is_typical:
                return obj
            _described[place, id(key)] = key
        _latest[place] = key
    except Exception:
        pass
    return obj


def lookup(site: str, obj: Any, name: Any) -> tuple[Any, Any]:
    """For `getattr(obj, name)` and its like, where `name` is not written out."""
    with suppress(Exception):
        if issubclass(type(name), str):
            origin = _origins.get(id(name))
            _note(origin[0] if origin else f":{name}", site, describe_receiver(obj, name)[0])
    return obj, name


def callee(site: str, function: Any, named: tuple[str, ...]) -> Any:
    """For a call with keywords. `named` has the places of those that are written out."""
    plain = function.__func__ if type(function) is MethodType else function
    if _latest.get(site, _latest) is not plain:
        _takers[site], _latest[site] = [], _latest
        with suppress(Exception):
            _takers[site] = keyword_takers(plain)
            for names, description in _takers[site]:
                for place in named:
                    if name_at(place) in names:
                        _note(place, "", description)
            # Holding a closure or an instance would keep alive what a test may expect to be freed.
            if issubclass(type(plain), type) or (
                type(plain) is FunctionType and "<" not in plain.__qualname__
            ):
                _latest[site] = plain
    return function


def keywords(site: str, given: Any) -> Any:
    """For `**given` in a call."""
    if issubclass(type(given), dict):
        for names, description in _takers.get(site, ()):
            for name in tuple(dict.keys(given)):
                if name in names and (origin := _origins.get(id(name))):
                    _note(origin[0], "", description)
    return given


def defined(place: str) -> Callable[[Any], Any]:
    """A class decorator."""

    def register(cls: Any) -> Any:
        if issubclass(type(cls), type):
            project_classes.setdefault(id(cls), (cls, place))
            _note(place, "", Description(cls.__name__, homes_of(cls), "itself"))
        return cls

    return register
