"""What comes out of lists, dicts and tuples, and out of the standard functions that pass values on."""

from collections.abc import Sequence

from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    UNKNOWN,
    Container,
    Values,
    just,
    returning,
    sequence_of,
    union,
)

_COLLECTING = frozenset(
    {f"builtins.{name}" for name in ("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter")}
    | {"collections.deque", "itertools.islice", "itertools.cycle"}
)
_PICKING = frozenset({"builtins.next", "builtins.min", "builtins.max", "random.choice"})


def items_of(container: Container) -> Values:
    if container.kind == "tuple":
        return union(container.parts)
    return container.parts[0] if container.kind in ("sequence", "mapping", "query") else UNKNOWN


def item_at(container: Container, index: int | None) -> Values:
    if container.kind == "mapping":
        return container.parts[1]
    if (
        container.kind == "tuple"
        and index is not None
        and -len(container.parts) <= index < len(container.parts)
    ):
        return container.parts[index]
    return items_of(container)


def method_of(container: Container, name: str) -> Values:
    if container.kind == "raised":
        return container.parts[0] if name == "value" else UNKNOWN
    if name == "copy":
        return returning(just(container))
    if container.kind == "sequence" and name in ("pop", "popleft"):
        return returning(container.parts[0])
    if container.kind == "mapping":
        keys, values = container.parts
        views = {"keys": keys, "values": values, "items": just(Container("tuple", (keys, values)))}
        if name in views:
            return returning(sequence_of(views[name]))
        if name in ("get", "pop", "setdefault"):
            return returning(values)
    return returning(UNKNOWN)


def is_iterating(dotted: str) -> bool:
    return dotted in _COLLECTING | _PICKING | {"builtins.enumerate", "builtins.zip", "itertools.chain"}


def iterating_result(dotted: str, arguments: Sequence[Values], items: Sequence[Values]) -> Values:
    """The result of a function that `is_iterating`, given each argument and what iterating it gives."""
    first = items[0] if items else UNKNOWN
    if dotted in _COLLECTING:
        return sequence_of(first)
    if dotted == "builtins.next":
        return first | (arguments[1] if len(arguments) > 1 else NOTHING)
    if dotted in _PICKING:
        return first if len(arguments) == 1 else union(arguments)
    if dotted == "itertools.chain":
        return sequence_of(union(items))
    parts = (UNKNOWN, first) if dotted == "builtins.enumerate" else tuple(items)
    return sequence_of(just(Container("tuple", parts)))
