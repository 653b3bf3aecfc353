"""Imported by `sitecustomize`, in every Python process of the run."""

from __future__ import annotations

import contextlib
import functools
import importlib
import shutil
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

from . import imports, state


def where_permitted(copy_metadata: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(copy_metadata)
    def attempt(*args: object, **kwargs: object) -> None:
        with contextlib.suppress(PermissionError):
            copy_metadata(*args, **kwargs)

    return attempt


def run_hidden_sitecustomize() -> None:
    """The interpreter may have one of its own, which the run's comes before."""
    others = [entry for entry in sys.path if not __file__.startswith(f"{entry}/g6_runner/")]
    spec = PathFinder.find_spec("sitecustomize", others)
    with contextlib.suppress(PermissionError):  # Debian's is a link into /etc.
        if spec and spec.loader:
            spec.loader.exec_module(module_from_spec(spec))


# The sandbox allows no change of mode or time, which would fail every test that copies a fixture.
shutil.copymode = where_permitted(shutil.copymode)
shutil.copystat = where_permitted(shutil.copystat)
if state.IS_COPY:
    imports.import_from_the_copy()
if state.PLAN["observed"]:
    importlib.import_module("g6_observer")
    imports.load_as_observed()
if state.PLAN["runner"] == "command" and not state.current_test:
    from .unittest_hook import report_unittest

    report_unittest()
run_hidden_sitecustomize()
