"""Facts about the standard library, taken from the running interpreter.

Only standard modules are ever imported here, never the project's or a third party's.
"""

import importlib
import sys
import warnings
from functools import cache
from importlib.util import find_spec

# Importing these opens a browser or a window, prints, or runs a program.
_ACTIVE = frozenset(
    {"antigravity", "this", "idlelib", "turtledemo", "test", "__main__", "__hello__", "__phello__"}
)
# What their functions return is never an object of the project.
_PLAIN_MODULES = frozenset(
    {
        "base64",
        "binascii",
        "codecs",
        "datetime",
        "decimal",
        "fractions",
        "glob",
        "hashlib",
        "io",
        "math",
        "os",
    }
    | {"pathlib", "posixpath", "re", "shutil", "socket", "string", "struct", "subprocess", "tempfile"}
    | {"textwrap", "time", "unicodedata", "urllib", "uuid"}
)
_PLAIN_BUILTINS = frozenset(
    {"bool", "bytearray", "bytes", "chr", "float", "format", "int", "len", "open", "range", "repr", "str"}
)
# Their instances stand in for other objects, or take whatever attributes they are given.
_STAND_INS = (
    *("unittest.mock.", "weakref.", "types.", "argparse.Namespace", "threading.local", "builtins.object"),
    *("builtins.type", "typing.", "multiprocessing.managers.", "functools."),
)


def is_standard(dotted: str) -> bool:
    return dotted.partition(".")[0] in sys.stdlib_module_names


def is_plain(dotted: str) -> bool:
    module, _, rest = dotted.partition(".")
    return module in _PLAIN_MODULES or (module == "builtins" and rest.partition(".")[0] in _PLAIN_BUILTINS)


def is_stand_in(dotted: str) -> bool:
    return dotted.startswith(_STAND_INS)


@cache
def standard_object(dotted: str) -> object | None:
    """The object of that name, if this interpreter's standard library has it."""
    names = dotted.split(".")
    if not is_standard(dotted) or not _ACTIVE.isdisjoint(names) or _is_shadowed(names[0]):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            found = importlib.import_module(names[0])
            for depth, name in enumerate(names[1:], 2):
                is_submodule = hasattr(found, "__path__") and not hasattr(found, name)
                found = (
                    importlib.import_module(".".join(names[:depth])) if is_submodule else getattr(found, name)
                )
    except (ImportError, AttributeError):
        return None
    return found


def standard_class(dotted: str) -> type | None:
    found = standard_object(dotted)
    found = getattr(found, "__origin__", found)  # `typing.List` stands for `list`.
    return found if isinstance(found, type) else None


def _is_shadowed(top: str) -> bool:
    """G6 may have been started in a folder whose own `queue.py` would be run in the standard one's place."""
    if top in sys.modules:
        return False
    spec = find_spec(top)
    homes = (sys.base_prefix, sys.base_exec_prefix, "built-in", "frozen")
    return spec is None or not (spec.origin or "").startswith(homes)
