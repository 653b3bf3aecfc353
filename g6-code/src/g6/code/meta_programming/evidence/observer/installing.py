"""Connects the probes to the run: to its imports, and to the end of each test."""

from __future__ import annotations

import ast
import builtins
import gc
import json
import os
import sys
import warnings
from pathlib import Path
from types import CodeType
from typing import Any

from g6_runner import state  # type: ignore[import-not-found]

from . import probes
from .instrumenting import Marker, Recorder
from .objects import project_files
from .places import UNOBSERVED

# With no marks, everything is recorded.
_MARKS: dict[str, dict[str, int]] | None = json.loads(Path(__file__).with_name("marks.json").read_bytes())
_PREFIX = state.FOLDER + "/"
_STARTING_A_PROCESS = frozenset({"subprocess.Popen", "os.system", "os.fork", "os.posix_spawn", "os.spawn"})

_opened: set[str] = set()
_numbers: dict[str, int] = {}
_modules_told: set[str] = set()


def _code_for(file: str) -> CodeType | None:
    absolute = os.path.normpath(file if file.startswith("/") else _PREFIX + file)
    path = absolute[len(_PREFIX) :]
    if not absolute.startswith(_PREFIX) or (_MARKS is not None and path not in _MARKS):
        return None
    transformer = Recorder(path) if _MARKS is None else Marker(path, _MARKS[path])
    was_collecting = gc.isenabled()
    gc.disable()  # A tree is many objects and no garbage, so collecting would double the time.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # An import from cached bytecode gives none either.
            tree = transformer.visit(compile(Path(file).read_bytes(), file, "exec", ast.PyCF_ONLY_AST, True))
            code: CodeType = compile(tree, file, "exec", dont_inherit=True)
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None  # Python then loads the file itself, or says why it can't.
    finally:
        if was_collecting:
            gc.enable()
    project_files[file] = path
    state.report("loaded", path=path)
    return code


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        if isinstance(arguments[0], (str, os.PathLike)):
            _opened.add(str(arguments[0]))
    elif event in _STARTING_A_PROCESS or (event == "compile" and str(arguments[1]).startswith("<doctest")):
        probes.ran.add(UNOBSERVED)


def _report(test: str) -> None:
    """A place is sent once a process, and from then on by its number."""
    ran, opened = probes.ran.copy(), _opened.copy()
    probes.ran.difference_update(ran)
    _opened.difference_update(opened)
    absolute = (os.path.normpath(file if file.startswith("/") else _PREFIX + file) for file in opened)
    ran.update(file[len(_PREFIX) :] for file in absolute if file.startswith(_PREFIX))
    if ran:
        new = [place for place in ran if place not in _numbers]
        first = len(_numbers)
        _numbers.update(zip(new, range(first, first + len(new))))  # noqa: B905 - Python 3.9
        state.report(
            "ran",
            test=test,
            process=os.getpid(),
            first=first,
            new=new,
            places=[_numbers[place] for place in ran],
        )
    if count := len(probes.unreported):
        state.report("seen", sightings=probes.unreported[:count])
        del probes.unreported[:count]


def _report_other_modules(test: str) -> None:
    """Where the top-level modules came from that are not the copy's."""
    if len(sys.modules) != len(_modules_told):
        for name in sys.modules.keys() - _modules_told:
            file = None if "." in name else _file_of(sys.modules.get(name))
            if isinstance(file, str) and not file.startswith(_PREFIX):
                state.report("imported", name=name, file=file)
        _modules_told.clear()
        _modules_told.update(sys.modules)


def _file_of(module: object) -> object:
    try:
        return object.__getattribute__(module, "__dict__").get("__file__")  # A lazy module stays unloaded.
    except AttributeError:
        return None


def install() -> None:
    vars(builtins).update(__g6_ran__=probes.ran.add, __g6_texts__=probes.texts)
    for probe in (probes.receiver, probes.lookup, probes.callee, probes.keywords, probes.defined):
        setattr(builtins, f"__g6_{probe.__name__}__", probe)
    state.observed_code = _code_for
    state.on_leaving.append(_report)
    os.register_at_fork(after_in_child=_numbers.clear)
    if _MARKS is None:
        state.on_leaving.append(_report_other_modules)
        sys.addaudithook(_audit)
