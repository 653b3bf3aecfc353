"""Imports an optional dependency where it is used."""

import importlib
from types import ModuleType

from g6.core.kernel import codes
from g6.core.kernel.results import Refusal


def require(module: str, package: str | None = None, code: str = codes.EXTRA_MISSING) -> ModuleType:
    """Imports `module`, or refuses with the command that installs the third-party `package`."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = package or module.partition(".")[0]
        # Double quotes protect `<`, `>` and `[` in every shell, Windows' included.
        argument = package if package.replace("-", "_").isidentifier() else f'"{package}"'
        raise Refusal(
            code,
            f"This needs `{package}`, which can't be imported ({error}).",
            f"Install it in G6's environment: pip install {argument}",
        ) from error
