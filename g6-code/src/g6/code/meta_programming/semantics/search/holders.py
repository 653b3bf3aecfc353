"""Which modules have a module-level symbol as a global of the same name, by defining or importing it."""

import ast
import posixpath
import re
from functools import cached_property

from g6.code.meta_programming.semantics.exports import imported_modules, star_sources
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    ClassObject,
    Instance,
    ModuleObject,
    Outside,
    Unknown,
    Value,
)
from g6.code.meta_programming.semantics.search.receivers import REFLECTIVE_CALLS, computed_lookups
from g6.code.meta_programming.semantics.search.uses import Whose
from g6.code.meta_programming.syntax.scopes import Occurrence
from g6.code.meta_programming.syntax.standard import is_standard
from g6.code.meta_programming.workspace.layout import folders_above, stem_of
from g6.code.meta_programming.workspace.modules import STAR_IMPORT, Module, last_name, string_value


def keeps_its_name(found: Occurrence) -> bool:
    """Whether it is `from m import name`, so that the importer's name goes with the source's."""
    is_from = isinstance(found.statement, ast.ImportFrom)
    return is_from and isinstance(found.node, ast.alias) and found.node.name == found.spelled


class Holders:
    def __init__(self, inference: Inference, home: Module, name: str) -> None:
        self.inference = inference
        self.project = inference.project
        self.name = name
        self.homes: set[Module] = set()
        self._known: dict[Module, bool] = {}
        self._add_home(home)
        self._join_alternatives()

    def holds(self, module: Module) -> bool:
        if module not in self._known:
            self._known[module] = False  # Modules may import from each other.
            self._known[module] = module in self.homes or self._imports_it(module)
        return self._known[module]

    def is_source(self, module: Module, statement: ast.ImportFrom) -> bool:
        return any(map(self.holds, imported_modules(self.project, module, statement)))

    def is_imported(self, module: Module, found: Occurrence) -> bool:
        statement = found.statement
        return (
            isinstance(statement, ast.ImportFrom)
            and keeps_its_name(found)
            and self.is_source(module, statement)
        )

    def may_supply_lazily(self, module: Module) -> bool:
        """Whether a module's own `__getattr__` may hand the symbol out."""
        has_hook = "__getattr__" in module.source.text and module.global_named("__getattr__")
        if not has_hook or module.global_named(self.name):
            return False
        words = (posixpath.basename(stem_of(home.path)) for home in self.homes)
        return any(
            not word
            or any(module.strings_spelling(word))
            or any(
                word in ast.unparse(node)
                for node in module.nodes_spelling(word)
                if isinstance(node, ast.Import | ast.ImportFrom)
            )
            for word in words
        )

    def judge_surely(self, owner: Value) -> Whose:
        """As `judge`, without the search for modules that are passed around."""
        return self.judge(owner) if isinstance(owner, ModuleObject) else "other"

    def judge(self, owner: Value) -> Whose:
        match owner:
            case ModuleObject(stem):
                modules = self.project.modules_of(stem)
                if any(map(self.holds, modules)):
                    return "ours"
                return "unknown" if any(map(self.may_supply_lazily, modules)) else "other"
            case Unknown(is_module=True):
                return "unknown"
            case Instance(cls) | ClassObject(cls):
                may_forward = self.inference.classes.binds(cls, "__getattr__")
            case Outside(dotted):
                may_forward = not is_standard(dotted) and "." in dotted
            case _:
                may_forward = isinstance(owner, Unknown)
        return "unknown" if may_forward and self.are_passed_around else "other"

    @cached_property
    def are_passed_around(self) -> bool:
        """Whether a module that holds the symbol is used as a value, and so could be any unknown object."""
        stems, words, modules = self._importers
        return any(self._passes_on(module, word, stems) for module in modules for word in words)

    @cached_property
    def are_looked_into(self) -> bool:
        """Whether some code asks a module that holds the symbol for a name that it does not spell."""
        return any(
            isinstance(value, ModuleObject) and self.judge(value) == "ours"
            for module in self._importers[2]
            for _, owner in computed_lookups(module)
            for value in self.inference.infer(module, owner)
        )

    @cached_property
    def _importers(self) -> tuple[set[str], set[str], list[Module]]:
        """The holders' stems and names, and the modules that may import one."""
        stems = {stem_of(module.path) for module in self._all() if module.host is module}
        words = {posixpath.basename(stem) or self.project.root.name for stem in stems}
        either = "|".join(map(re.escape, sorted(words)))
        mention = rf"""import\s[^\n(]*(?:\((?:#.*|[^)#])*)?\b(?:{either})\b|\.(?:{either})["']"""
        return stems, words, self.project.modules_matching(mention, *words)

    def _all(self) -> list[Module]:
        """The holders that spell the name, those that they get it through, and the packages of its homes."""
        above = {folder for home in self.homes for folder in folders_above(home.path)}
        paths = (path for folder in sorted(above) for path in self.project.layout.files(folder))
        starring = self.project.paths_where(re.compile(STAR_IMPORT.encode()).search, paths)
        for module in [*self.project.code_spelling(self.name), *self.project.modules(starring)]:
            self.holds(module)
        return [module for module, holds in self._known.items() if holds]

    def _passes_on(self, module: Module, word: str, stems: set[str]) -> bool:
        aliases = {
            alias.asname
            for alias in module.find(ast.alias, word)
            if alias.name.endswith(word) and alias.asname
        }
        for node in (node for spelled in {word, *aliases} for node in module.nodes_spelling(spelled)):
            if isinstance(node, ast.Name | ast.Attribute) and last_name(node) in {word, *aliases}:
                if _is_used_as_value(module, node):
                    values = self.inference.infer(module, node)
                    if any(isinstance(value, ModuleObject) and value.stem in stems for value in values):
                        return True
            elif re.fullmatch(r"\w+(\.\w+)+", dotted := string_value(node) or ""):
                is_logger = last_name(module.parent(node)) in ("getLogger", "assertLogs")
                if not is_logger and self.project.layout.resolve(module.path, dotted) in stems:
                    return True
        return False

    def _add_home(self, home: Module) -> None:
        twins = self.project.modules(self.project.layout.twins(home.path)) if home.host is home else []
        self.homes.update([home, *twins])
        self._known.clear()

    def _imports_it(self, module: Module) -> bool:
        binding = module.global_named(self.name)
        definitions = binding.definitions if binding else []
        if any(self.is_imported(module, found) for found in definitions):
            return True
        if binding is None and module.host is not module and self.holds(module.host):
            return True
        if any(self.holds(source) for source in self._star_sources_in_force(module)):
            return True
        # A stub may declare what its source only imports.
        twins = self.project.layout.twins(module.path) if module.host is module else []
        return any(self.holds(twin) for twin in self.project.modules(twins) if twin is not module)

    def _star_sources_in_force(self, module: Module) -> list[Module]:
        """The star imports whose value for the name some code in the module, or an importer, may see."""
        sources = star_sources(self.project, module, self.name)
        unconditional = [index for index, (star, _) in enumerate(sources) if star in module.source.tree.body]
        if unconditional:
            last = sources[unconditional[-1]][0]
            uses = module.scopes_for(self.name).named(self.name)
            if all(use.line > last.lineno for use in uses if not use.binds):
                sources = [(star, source) for star, source in sources if star.lineno >= last.lineno]
        binding = module.global_named(self.name)
        if binding and sources and self.name in module.scopes_for(self.name).always_bound:
            first = (
                binding.occurrences[0]
                if binding.occurrences[0].scope.kind == "module"
                else binding.definitions[0]
            )
            if first.binds and first.role != "update" and first.line > sources[-1][0].lineno:
                return []
        return [source for _, source in sources]

    def _join_alternatives(self) -> None:
        """A star import can't give an alias, so each module that it may take the name from is renamed."""
        pending = True
        while pending:
            others = [
                s for module in self._all() for s in self._star_sources_in_force(module) if not self.holds(s)
            ]
            pending = bool(others)
            for other in others:
                self._add_home(home_of(self.inference, other, self.name))
                self._add_home(other)


def home_of(inference: Inference, module: Module, name: str) -> Module:
    """The module that defines a global, found by following the imports that keep its name."""
    seen = set()
    while module not in seen:
        seen.add(module)
        binding = module.global_named(name)
        if binding is None:
            sources = [source for _, source in reversed(star_sources(inference.project, module, name))]
            module = (sources or [module.host])[0]
        elif all(map(keeps_its_name, binding.definitions)):
            module = source_of(inference, module, binding.definitions[0]) or module
    return module


def source_of(inference: Inference, module: Module, found: Occurrence) -> Module | None:
    """The project's module from which `from m import name` takes a global."""
    if not isinstance(found.statement, ast.ImportFrom) or not keeps_its_name(found):
        return None
    for source in imported_modules(inference.project, module, found.statement):
        is_global = source.global_named(found.name) is not None
        if source is not module and (is_global or star_sources(inference.project, source, found.name)):
            return source
    return None


def _is_used_as_value(module: Module, node: ast.Name | ast.Attribute) -> bool:
    match module.parent(node):
        case ast.Attribute(attr=attribute):
            return attribute == "__dict__"
        case ast.Call(args=[first, ast.Constant(), *_]) as call if first is node:
            return last_name(call) not in REFLECTIVE_CALLS
        case ast.Call() as call:
            return last_name(call) not in ("reload", "testmod", "DocTestSuite", "print")
    return isinstance(node.ctx, ast.Load)
