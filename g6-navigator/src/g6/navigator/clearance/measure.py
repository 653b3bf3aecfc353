"""Earning a class: runs an op's declared cases, offline and without the person's settings."""

import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

from g6.core import Block, Call, Case, get_registry
from g6.core.codes import DRY_RUN
from g6.core.testing import CaseRun, run_case
from g6.navigator.catalog import Target
from g6.navigator.clearance.code_digest import code_digest
from g6.navigator.clearance.reading import AuthorityClass, Row

_ANSWERS_FOR_A2 = 2
_NAME_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyaddr", "socket.gethostbyname", "socket.getnameinfo"}
_SENDS = {"socket.connect", "socket.sendmsg", "socket.sendto"}

# One list for each case that is running, to hold the network calls it tried.
_watchers: list[list[str]] = []


def measure(targets: list[Target], call: Call) -> list[Row]:
    """A row for each op that declares cases. It changes the process's environment while it runs."""
    measurable = [(target, target.declared.cases) for target in targets if target.declared]
    rows = []
    with _without_settings():
        for done, (target, cases) in enumerate(measurable):
            call.progress(done, len(measurable), target.name)
            if cases:
                rows.append(_row(target, cases))
    return rows


def _row(target: Target, cases: tuple[Case, ...]) -> Row:
    block = cast(Block, get_registry().component(target.component))
    answers: list[CaseRun] = []
    failures: list[str] = []
    refusals = 0
    for number, case in enumerate(cases):
        with _offline() as attempts:
            run = run_case(block, target.op, case)
        problems = ["tried to use the network"] if attempts else run.problems
        if problems:
            failures.extend(f"case {number}: {problem}" for problem in problems)
        elif case.refuses:
            refusals += 1
        elif case.expect:
            answers.append(run)
    return Row(
        component=target.component,
        op=target.op,
        contract_sha256=target.sha256,
        authority="A0" if failures else _earned(len(answers), refusals),
        basis="measured",
        answers=len(answers),
        dry_runs=sum(run.result.code == DRY_RUN for run in answers),
        refusals=refusals,
        failures=failures,
        code_sha256=code_digest(target),
    )


def _earned(answers: int, refusals: int) -> AuthorityClass:
    if answers >= _ANSWERS_FOR_A2 and refusals:
        return "A2"
    return "A1" if answers else "A0"


@contextmanager
def _without_settings() -> Iterator[None]:
    """Hides the person's model, roots and key file, so that a class means the same on every machine."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("G6_")}
    try:
        with tempfile.TemporaryDirectory(prefix="g6-home-") as home:
            os.environ["G6_HOME"] = home
            yield
    finally:
        os.environ.pop("G6_HOME", None)
        os.environ.update(hidden)


@contextmanager
def _offline() -> Iterator[list[str]]:
    _install_network_guard()
    _watchers.append([])
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()


@cache
def _install_network_guard() -> None:
    sys.addaudithook(_guard_network)


def _guard_network(event: str, args: tuple[Any, ...]) -> None:
    if not _watchers:
        return
    if event in _NAME_LOOKUPS or (event in _SENDS and args[0].family in (socket.AF_INET, socket.AF_INET6)):
        _watchers[-1].append(event)
        raise PermissionError("Authority cases run offline")
