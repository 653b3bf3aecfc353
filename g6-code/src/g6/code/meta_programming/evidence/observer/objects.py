"""What an object is, told without running more of its code than the access that follows would."""

from __future__ import annotations

from functools import partial
from inspect import CO_VARKEYWORDS
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

_MOST_WRAPPERS = 20

project_classes: dict[int, tuple[type, str]] = {}
"""Each class that the project defines, by its `id`, with its place."""
project_files: dict[str, str] = {}
"""The project's path for each file that was imported from the copy."""


class Description(NamedTuple):
    label: str
    homes: tuple[str, ...]
    """The places in the project that define it: its classes, its function, or its module."""
    holds: str
    """`itself` if it has the name, `lacks` if it has not, and `forwards` if it asks something else."""


def homes_of(cls: type) -> tuple[str, ...]:
    return tuple(project_classes[id(base)][1] for base in cls.__mro__ if id(base) in project_classes)


def _defines(cls: type, name: str) -> bool:
    return any(name in base.__dict__ for base in cls.__mro__)


def _own_names(obj: object) -> Any:
    try:
        return object.__getattribute__(obj, "__dict__")
    except AttributeError:
        return ()


def describe_receiver(obj: Any, name: str) -> tuple[Description, bool]:
    """The object of `obj.name`, and whether the description holds for others of its type."""
    kind = type(obj)
    if issubclass(kind, ModuleType):
        names = _own_names(obj)
        path = project_files.get(names.get("__file__"))
        holds = "itself" if name in names else "forwards"
        return Description(f"module {names.get('__name__')}", (path,) if path else (), holds), True
    if kind is super:
        kind = obj.__self_class__
        holds = "itself" if _defines(kind, name) else "lacks"
        return Description(kind.__name__, homes_of(kind), holds), True
    is_class = issubclass(kind, type)
    label, homes = (f"class {obj.__name__}", homes_of(obj)) if is_class else (kind.__name__, ())
    homes += homes_of(kind)
    if _defines(kind, name) or (_defines(obj, name) if is_class else name in _own_names(obj)):
        return Description(label, homes, "itself"), True
    if not _defines(kind, "__getattr__") and obj.__class__ is kind:
        return Description(label, homes, "lacks"), True
    # A proxy, or a mock with a spec, gives the class of the object that it stands for.
    real = obj.__class__
    if real is kind:
        return Description(label, homes, "forwards"), False
    has_it = _defines(real, name) or name in getattr(obj, "__dict__", ())
    return Description(real.__name__, homes_of(real), "itself" if has_it else "forwards"), False


def keyword_takers(callee: Any) -> list[tuple[tuple[str, ...], Description]]:
    """The functions that a call hands its keywords to, each with the names of those that it takes."""
    takers = []
    pending = [(callee, None)]
    for _ in range(_MOST_WRAPPERS):
        if not pending:
            break
        callee, made = pending.pop()
        kind = type(callee)
        if kind is MethodType:
            pending.append((callee.__func__, made))
        elif kind is partial:
            pending.append((callee.func, made))
        elif issubclass(kind, type):
            pending += [(callee.__init__, callee), (callee.__new__, callee)]
        elif kind is FunctionType:
            code = callee.__code__
            names = code.co_varnames[code.co_posonlyargcount : code.co_argcount + code.co_kwonlyargcount]
            takers.append((names, _describe_function(callee, code, made)))
            if code.co_flags & CO_VARKEYWORDS and "__wrapped__" in callee.__dict__:
                pending.append((callee.__wrapped__, made))
        elif type(kind.__call__) is FunctionType:
            pending.append((kind.__call__, made))
        elif "__wrapped__" in _own_names(callee):
            pending.append((callee.__wrapped__, made))
    return takers


def _describe_function(function: Any, code: Any, made: type | None) -> Description:
    # A constructor with no source, such as a dataclass's, takes its class's fields.
    if made is not None and code.co_filename.startswith("<"):
        return Description(f"{made.__name__}()", homes_of(made), "itself")
    path = project_files.get(code.co_filename)
    homes = (f"{path}:{code.co_firstlineno}:{code.co_name}",) if path else ()
    return Description(f"{function.__qualname__}()", homes, "itself")
