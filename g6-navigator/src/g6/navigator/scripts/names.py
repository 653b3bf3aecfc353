"""What a script calls each component and op."""

import keyword
import re
import sys
from collections.abc import Iterable


def module_names(components: Iterable[str]) -> dict[str, str]:
    """The components by module name: `my-files` is `my_files`, and `time`, which Python has, is `time_`."""
    return _by_identifier(components, reserved=sys.stdlib_module_names)


def function_names(ops: Iterable[str]) -> dict[str, str]:
    """The ops by function name: `get-sum` is `get_sum`, and `import` is `import_`."""
    return _by_identifier(ops, reserved=frozenset())


def _by_identifier(names: Iterable[str], reserved: frozenset[str]) -> dict[str, str]:
    spelled = {name: _identifier(name) for name in names}
    found: dict[str, str] = {}
    # A name that needs no change keeps its spelling when another would become the same.
    for name in sorted(spelled, key=lambda name: (spelled[name] != name, name)):
        identifier = spelled[name]
        while identifier in found or identifier in reserved or keyword.iskeyword(identifier):
            identifier += "_"
        found[identifier] = name
    return found


def _identifier(name: str) -> str:
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    # Monty hides an attribute that starts with an underscore.
    return plain if plain[:1].isalpha() else f"x{plain}"
