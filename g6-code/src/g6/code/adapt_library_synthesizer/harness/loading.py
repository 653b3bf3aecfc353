"""Importing a folder's modules under a package, so that two folders can each have a `layers.py`."""

import builtins
import sys
from collections.abc import Callable, Collection
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


def importer(package: str, own: Collection[str]) -> Callable[..., ModuleType]:
    """An `__import__` that finds the top-level names in `own` inside `package`."""

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level or top not in own:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{package}.{top}"]

    return import_


def share_imports(package: str, own: Collection[str]) -> None:
    """From now on, `import layers` in any module of `package` means `package.layers`."""
    private_builtins = vars(builtins) | {"__import__": importer(package, own)}

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            vars(module)["__builtins__"] = private_builtins
            super().exec_module(module)

    class Finder:
        def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
            spec = PathFinder.find_spec(name, path) if name.startswith(f"{package}.") else None
            if spec and spec.origin:
                spec.loader = Loader(name, spec.origin)
            return spec

    sys.meta_path.insert(0, Finder())
