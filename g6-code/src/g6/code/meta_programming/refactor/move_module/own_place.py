"""What a moved module, or a library that finds it, makes of its name and place."""

import ast
import posixpath
import re
from collections.abc import Iterator

from g6.code.meta_programming.refactor.move_module.destination import Relocation
from g6.code.meta_programming.semantics.collection import is_collected_file
from g6.code.meta_programming.semantics.exposure.definitions import Definition, loading_facts
from g6.code.meta_programming.semantics.exposure.exposures import Exposure
from g6.code.meta_programming.semantics.exposure.flow import Flow
from g6.code.meta_programming.semantics.exposure.mentions import instances_of_class, mentions_of
from g6.code.meta_programming.semantics.exposure.readers import Readers
from g6.code.meta_programming.semantics.exposure.spellings import matches_path
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class, Function
from g6.code.meta_programming.semantics.search.expectations import module_patterns
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.workspace.files import SETTINGS_SUFFIXES
from g6.code.meta_programming.workspace.layout import folders_above, join, stem_of
from g6.code.meta_programming.workspace.modules import Module, last_name, string_value

_OWN_PLACE = ("__file__", "__package__", "__path__", "__spec__", "__name__")
_LOGGER_CALLS = ("getLogger", "get_logger", "assertLogs", "assertNoLogs", "at_level", "set_level")


def own_place_uses(inference: Inference, move: Relocation) -> Iterator[Use]:
    """Doubts, and as notes the places that the move leaves working."""
    names_a_logger = False
    for module in move.project.modules(filter(move.project.is_python, move.moves)):
        for node in (node for word in _OWN_PLACE for node in module.find(ast.Name, word) if node.id == word):
            names_a_logger |= last_name(module.parent(node)) in _LOGGER_CALLS
            use = Use(module, module.extent(node), "file_location", node, "warning")
            if _depends_on_place(inference, move, module, node):
                yield use.doubted(f"`{node.id}` changes with the move, and this code depends on it.")
            elif not isinstance(module.parent(node), ast.Compare):
                yield use
        yield from _found_by_place(inference, move, module)
        yield from _registered_by_module(inference, move, module) if move.old != move.new else ()
    yield from _module_attributes(inference, move) if move.old != move.new else ()
    yield from (use for use, _ in module_patterns(move.project, move.old_name) if move.old != move.new)
    yield from _configured_loggers(move) if names_a_logger else ()


def _depends_on_place(inference: Inference, move: Relocation, module: Module, node: ast.Name) -> bool:
    if not isinstance(node.ctx, ast.Load) or Flow(inference, "module").is_only_shown(module, node):
        return False
    keeps_neighbours = move.is_folder or posixpath.dirname(move.moves[module.path]) == posixpath.dirname(
        module.path
    )
    parent = module.parent(node)
    if node.id == "__file__":
        levels = _levels_up(module, node)
        inside = module.path.removeprefix(move.old).count("/")
        stays_inside = move.stays_in_place or (levels is not None and levels <= inside)
        return not keeps_neighbours or not stays_inside or (levels == 0 and not move.is_folder)
    if node.id != "__name__":
        return not keeps_neighbours
    if isinstance(parent, ast.Compare) and "__main__" in map(
        string_value, [parent.left, *parent.comparators]
    ):
        return False
    if isinstance(parent, ast.Subscript) and last_name(parent) == "modules":
        return False
    # Known libraries take `__name__` to find the module again, or the files beside it.
    holder = next(
        p
        for _, p in module.ancestry(node)
        if not isinstance(p, ast.keyword | ast.JoinedStr | ast.FormattedValue | ast.BinOp)
    )
    origins = inference.origins.of(module, holder.func) if isinstance(holder, ast.Call) else []
    return not (keeps_neighbours and origins and all(map(inference.facts.of_call, origins)))


def _levels_up(module: Module, file: ast.Name) -> int | None:
    """How many folders above the file a path made from `__file__` starts; None if it may go on upwards."""
    levels, statement = 0, module.statement_of(file)
    for _, parent in module.ancestry(file):
        is_step = isinstance(parent, ast.Call) or getattr(parent, "attr", "") in ("parent", "parents")
        levels += is_step and last_name(parent) in ("dirname", "parent", "parents", "with_name")
    parts = list(ast.walk(statement))
    goes_on = any(".." in (string_value(p) or "") or last_name(p) in ("parents", "pardir") for p in parts)
    return None if goes_on or (levels and not any(map(string_value, parts))) else levels


def _found_by_place(inference: Inference, move: Relocation, module: Module) -> Iterator[Use]:
    project, old, new = move.project, module.path, move.moves[module.path]
    start = Use(module, Span(0, 0), "file_location", form="warning")
    for fact, _ in loading_facts(inference, old) if stem_of(old) != stem_of(new) else ():
        places = [
            pattern for pattern in fact.loads if pattern.startswith("*/") and matches_path(old, [pattern])
        ]
        # Where a library keeps a history, that has the name of the application's folder in it.
        is_relabelled = bool(fact.history) and move.old_name != move.new_name
        if places and (not move.is_folder or is_relabelled or not matches_path(new, places)):
            yield start.doubted(
                f"{fact.name} finds this module by its name and place.", cause="contract", group="contracts"
            )
    if is_collected_file(project, old):
        left = set(folders_above(old)) - set(folders_above(new))
        conftests = {join(folder, "conftest.py") for folder in left} & set(project.python) - move.moves.keys()
        if not is_collected_file(project, new):
            yield start.doubted("The test runner would no longer collect this file.")
        elif conftests:
            yield start.doubted(f"These tests would lose the fixtures of {min(conftests)}.")


def _registered_by_module(inference: Inference, move: Relocation, module: Module) -> Iterator[Use]:
    readers = Readers(inference, "module")
    for node in (node for node in module.source.tree.body if isinstance(node, Definition)):
        exposures = list(readers.decorators(module, node))
        if isinstance(node, ast.ClassDef):
            exposures += readers.bases(Class(module, node))
            exposures += _stored_with_its_module(readers, Class(module, node))
        yield from (use for exposure in exposures if (use := exposure.as_use(move.old_name)).doubt)


def _stored_with_its_module(readers: Readers, cls: Class) -> Iterator[Exposure]:
    """Pickled data names the module of each object's class."""
    inference = readers.inference
    if any(map(inference.project.is_python, inference.project.paths_spelling("pickle"))):
        instances = instances_of_class(inference, cls, mentions_of(inference, cls.node))
        yield from (exposure for exposure in readers.handovers(instances) if exposure.fact)


def _module_attributes(inference: Inference, move: Relocation) -> Iterator[Use]:
    """Reads of the `__module__` of what the moved files define."""
    project, flow = move.project, Flow(inference, "module")
    near = sorted({*project.paths_spelling(move.old_name), *move.moves} & set(project.python))
    for module in project.modules(project.paths_containing(["__module__"], near)):
        for read in (read for read in flow.reads_in(module) if isinstance(read, ast.Attribute)):
            owners = (getattr(value, "cls", value) for value in inference.infer(module, read.value))
            if any(
                isinstance(owner, Class | Function) and owner.module.path in move.moves for owner in owners
            ):
                yield warning(module, read, "This `__module__` changes with the move.")


def _configured_loggers(move: Relocation) -> Iterator[Use]:
    """The settings of the parent loggers that a logger named `__name__` leaves or comes under."""
    project = move.project
    before, after = (_prefixes(dotted) for dotted in (move.old_dotted, move.dotted(move.new)))
    reason = "A logger named `__name__` moves out of, or into, the logger that is named here."
    for name in sorted((before ^ after) - {move.dotted(move.new)}):
        for module in project.modules(project.paths_containing([name])):
            for string, value in module.strings_spelling(name):
                if value == name and _is_a_loggers_name(module, string):
                    yield warning(module, string, reason)
            text = module.source.text if module.path.endswith(SETTINGS_SUFFIXES) else ""
            entry = re.compile(rf"(?<![\w.]){re.escape(name)}(?![\w.])")
            if (start := text.find("loggers")) >= 0 and (found := entry.search(text, start)):
                yield Use(module, Span(*found.span()), "dynamic_lookup", form="warning").doubted(reason)


def _prefixes(dotted: str) -> set[str]:
    names = dotted.split(".")
    return {".".join(names[:length]) for length in range(1, len(names) + 1)}


def _is_a_loggers_name(module: Module, string: ast.Constant) -> bool:
    return any(
        last_name(parent) in _LOGGER_CALLS
        or (isinstance(parent, ast.Dict) and "loggers" in map(string_value, parent.keys))
        for _, parent in module.ancestry(string)
    )
