"""Makes the copy what gets imported, though the environment points at the project itself."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from typing import Any

from . import state


def in_the_copy(path: str) -> str:
    """Where a path of the project is in the copy. An environment inside the project stays where it is."""
    real = os.path.realpath(path)
    inner = real[len(state.ROOT) :]
    is_environment = "-packages" in inner or (real + "/").startswith(_INNER_PREFIXES)
    is_inside = (real + "/").startswith(state.ROOT + "/") and not (real + "/").startswith(state.FOLDER + "/")
    return state.FOLDER + inner if is_inside and not is_environment else path


_INNER_PREFIXES = tuple(
    prefix
    for prefix in (
        os.path.realpath(folder) + "/" for folder in (sys.prefix, sys.base_prefix, __file__ + "/../..")
    )
    if prefix.startswith(state.ROOT + "/") and prefix != state.ROOT + "/"
)


class CopyFinder:
    """An editable install may have a finder of its own, which knows each package by its path."""

    def __init__(self, editable: Any) -> None:
        self.editable = editable

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: ModuleSpec | None = self.editable.find_spec(name, path, target)
        if spec is None or not spec.origin or in_the_copy(spec.origin) == spec.origin:
            return spec
        location = in_the_copy(spec.origin)
        return spec_from_file_location(name, location) if os.path.exists(location) else None  # noqa: PTH110

    def __getattr__(self, name: str) -> Any:
        return getattr(self.editable, name)


def load_as_observed() -> None:
    get_code = SourceFileLoader.get_code

    def get_observed_code(self: SourceFileLoader, fullname: str) -> Any:
        return state.observed_code(self.path) or get_code(self, fullname)

    SourceFileLoader.get_code = get_observed_code  # type: ignore[method-assign, assignment]


def import_from_the_copy() -> None:
    sys.path[:] = [in_the_copy(entry) if entry else entry for entry in sys.path]
    for index, finder in enumerate(sys.meta_path):
        if finder is not PathFinder and "editable" in finder.__module__.lower():
            sys.meta_path[index] = CopyFinder(finder)
