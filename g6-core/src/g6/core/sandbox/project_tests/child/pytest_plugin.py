"""Selects and reports pytest's tests, in whichever process runs them. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import _imp
import gc
import os
from collections.abc import Iterator
from typing import Any

import pytest
from _pytest.assertion import rewrite
from g6_pytest_reporter import Reporter  # type: ignore[import-not-found]

from . import state


class Selection:
    """Picks tests after collection. Given the ids themselves, pytest would run none if one were wrong."""

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        config.hook.pytest_deselected(items=[item for item in items if not state.is_wanted(item.nodeid)])
        items[:] = [item for item in items if state.is_wanted(item.nodeid)]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        state.switch_to(item.nodeid)
        yield
        state.switch_to("")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        # A fixture of wider scope is set up in one test, but works for many.
        test, is_shared = state.current_test, fixturedef.scope != "function"
        if is_shared:
            state.switch_to("")
        yield
        if is_shared:
            state.switch_to(test)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        gc.freeze()  # Every result is in, and pytest would now go over the whole heap five times.


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    if not state.current_test:
        options = vars(config.option)
        options.update(maxfail=0, continue_on_collection_errors=True)
        if not state.IS_COPY:
            # These write into the project. pytest-cov reads its options from the earlier parse.
            options.update(xmlpath=None, htmlpath=None, log_file=os.devnull, basetemp=None)
            options.update(numprocesses=0, dist="no", tx=[])
            vars(config.known_args_namespace).update(cov_report={})
    yield


def pytest_sessionstart(session: Any) -> None:
    plugins = session.config.pluginmanager
    # A test may run pytest itself; and xdist's controller only repeats what its workers report.
    if not state.current_test and not plugins.has_plugin("dsession"):
        plugins.register(Selection())
        plugins.register(Reporter(state.report))


def read_moved_bytecode(source: Any, *args: Any, **kwargs: Any) -> Any:
    """pytest's cached bytecode came with the copy, and still has the project's path in it."""
    code = _read_bytecode(source, *args, **kwargs)
    if code is not None:
        _imp._fix_co_filename(code, str(source))  # type: ignore[attr-defined]
    return code


def exec_as_observed(hook: Any, module: Any) -> None:
    code = state.observed_code(module.__spec__.origin)
    if code is None:
        _exec_module(hook, module)
    else:
        exec(code, vars(module))


_read_bytecode, _exec_module = rewrite._read_pyc, rewrite.AssertionRewritingHook.exec_module
rewrite.AssertionRewritingHook.exec_module = exec_as_observed  # type: ignore[method-assign, assignment]
rewrite._read_pyc = read_moved_bytecode
