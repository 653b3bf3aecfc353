"""What a move takes from its module, and what that code needs where it goes."""

import ast
import keyword
import posixpath
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from g6.code.meta_programming.refactor.editing.definitions import TopLevel
from g6.code.meta_programming.refactor.editing.imports import Import, is_typing_only
from g6.code.meta_programming.refactor.refusing import quoted, refusal
from g6.code.meta_programming.semantics.effects import filled_name, is_set_elsewhere
from g6.code.meta_programming.semantics.exports import has_name, star_sources
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence, is_builtin
from g6.code.meta_programming.syntax.scopes.model import runs_on_import
from g6.code.meta_programming.workspace.files import on_disk
from g6.code.meta_programming.workspace.index import imports_in
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, Module
from g6.code.meta_programming.workspace.snapshot import Snapshot

EVERYTHING = "*"


@dataclass(frozen=True)
class Need:
    """A global that the moved code reads, and the imports that give it the same thing in its new module."""

    name: str
    imports: tuple[Import, ...]
    typing_only: bool
    is_helper: bool
    """It stays in the old module, and is imported from there."""


@dataclass(frozen=True)
class Plan:
    project: Snapshot
    top: TopLevel
    indexes: list[int]
    target: str

    @property
    def source(self) -> Module:
        return self.top.module

    @property
    def old_home(self) -> str:
        return stem_of(self.source.path)

    @property
    def new_home(self) -> str:
        return stem_of(self.target)

    @cached_property
    def names(self) -> list[str]:
        return list(
            dict.fromkeys(name for index in self.indexes for name in sorted(self.top.bound_by(index)))
        )

    @cached_property
    def staying(self) -> list[int]:
        return [index for index in self.top.others(self.indexes) if not self.top.is_frame(index)]

    @cached_property
    def still_used(self) -> list[str]:
        """The moved names that the old module goes on reading."""
        read = {found.name for found in self.top.occurrences(self.staying)}
        return [name for name in self.names if name in read]

    @cached_property
    def reads(self) -> dict[str, list[Occurrence]]:
        """The other globals and the builtins that the moved code uses."""
        reads = defaultdict(list)
        for found in self.top.occurrences(self.indexes):
            if found.name not in self.names:
                reads[found.name].append(found)
        return dict(reads)

    @cached_property
    def needs(self) -> list[Need]:
        return [need for name, uses in self.reads.items() if (need := self._need(name, uses))]

    @cached_property
    def annotations(self) -> list[ast.expr]:
        nodes = (node for index in self.indexes for node in ast.walk(self.top.body[index]))
        found = (getattr(node, "annotation", None) or getattr(node, "returns", None) for node in nodes)
        return list(filter(None, found))

    @property
    def helpers(self) -> list[str]:
        """What the moved code needs of the old module when it runs."""
        return [need.name for need in self.needs if need.is_helper and not need.typing_only]

    def with_helpers(self) -> "Plan":
        """The plan that also moves the helpers, and theirs."""
        wanted = [need.name for need in self.needs if need.is_helper]
        more = {index for index in self.staying if not self.top.bound_by(index).isdisjoint(wanted)}
        if not more:
            return self
        names = [*self.names, *(name for index in more for name in self.top.bound_by(index))]
        return replace(self, indexes=sorted({*self.indexes, *self.top.defining(names)})).with_helpers()

    def with_fillings(self) -> "Plan":
        """The plan that also moves a `TABLE["key"] = 1` that directly follows the moved `TABLE = {}`."""
        plan = self
        for index in self.staying:
            if index - 1 in plan.indexes and filled_name(self.top.body[index]) in self.names:
                wider = replace(plan, indexes=sorted([*plan.indexes, index]))
                plan = wider if wider.helpers == plan.helpers else plan
        return plan

    def _need(self, name: str, uses: list[Occurrence]) -> Need | None:
        binding = self.source.scopes.module.bindings.get(name)
        if binding and (imports := self._own_imports(binding)):
            return Need(
                name,
                imports,
                all(is_typing_only(self.source, found.node) for found in binding.definitions),
                False,
            )
        if binding is None:
            for _, supplier in star_sources(self.project, self.source, name)[-1:]:
                return Need(name, (Import(stem_of(supplier.path), name),), False, False)
            if is_builtin(name) or name.startswith("__") or not self.source.has_star_import:
                return None
        # Nothing evaluates the annotations of a plain function, but a class's or a decorator's may be read.
        holders = (self.top.body[self.top.index_of(found)] for found in uses)
        typing_only = all(found.deferred or found.quote for found in uses) and all(
            isinstance(node, FunctionNode) and not node.decorator_list for node in holders
        )
        typing_only |= binding is not None and all(
            is_typing_only(self.source, found.node) for found in binding.definitions
        )
        return Need(name, (Import(self.old_home, name),), typing_only, True)

    def _own_imports(self, binding: Binding) -> tuple[Import, ...]:
        """The imports that make a global, if nothing else does and they always run."""
        imports = []
        for found in binding.definitions:
            if found.statement is None or not isinstance(found.node, ast.alias):
                return ()
            if not self.top.is_frame(self.top.index_of(found)):
                return ()
            imports.append(Import.of(self.project.layout, self.source.path, found.statement, found.node))
        if any(each.name or each.alias for each in imports):
            return tuple(imports[:1]) if len({each.key for each in imports}) == 1 else ()
        return tuple(self._submodules_read(binding, imports))

    def _submodules_read(self, binding: Binding, imports: list[Import]) -> list[Import]:
        """Of `import a`, `import a.b` and `import a.c`, code that reads `a.b.x` needs the first two."""
        spelled = {
            getattr(self.source.parent(found.node), "attr", None) for found in self.reads[binding.name]
        }
        parts = [
            found.node.name.split(".") for found in binding.definitions if isinstance(found.node, ast.alias)
        ]
        return [
            each for each, names in zip(imports, parts, strict=True) if len(names) == 1 or names[1] in spelled
        ] or imports


def plan_move(project: Snapshot, path: str, names: Sequence[str], to: str, with_helpers: bool) -> Plan:
    """Refuses a destination that can't be a module, and a variable that would become two."""
    source = project.require_module(path)
    top, target = TopLevel(source), _destination(project, source, to)
    if EVERYTHING in names:
        indexes = [index for index in range(len(top.body)) if not top.is_frame(index)]
        if not indexes:
            raise refusal("not_bound", f"{source.path} defines nothing.")
    else:
        indexes = top.defining(names)
    plan = Plan(project, top, indexes, target)
    plan = (plan.with_helpers() if with_helpers else plan).with_fillings()
    _refuse_split_variable(plan)
    _refuse_split_reassignment(plan)
    if target not in project.blobs:
        _refuse_hiding(plan)
    return plan


def _destination(project: Snapshot, source: Module, to: str) -> str:
    target, layout = project.relative(to), project.layout
    folder, name = posixpath.split(stem_of(target))
    if not target.endswith(".py") or not source.path.endswith(".py"):
        problem = "Both files' names must end in `.py`."
    elif target == source.path:
        problem = f"They are in {target} already."
    elif project.is_python(target):
        return project.require_module(target).path
    elif on_disk(project.root, target).exists() or layout.files(stem_of(target)):
        problem = f"{target} is taken by something that is not one of the project's modules."
    elif not name.isidentifier() or keyword.iskeyword(name):
        problem = f"`{name}` can't be imported."
    elif layout.files(folder) and not layout.is_folder(folder):
        problem = f"{folder} is a module, and can't hold another."
    else:
        return target
    raise refusal("bad_destination", problem, "Give `to` as the path of a Python file.")


def _refuse_hiding(plan: Plan) -> None:
    """A new module takes the place of its package's global, or of a library, of the same name."""
    project, (folder, name) = plan.project, posixpath.split(plan.new_home)
    if packages := project.modules_of(folder):
        is_taken = name not in plan.names and has_name(project, packages[0], name)
        hidden = f"`{name}` of {packages[0].path}"
    else:
        spelling = filter(project.is_python, project.paths_spelling(name))
        imported = (each for path in spelling for each in project.blobs[path].fact(imports_in))
        is_library = name in sys.stdlib_module_names or any(
            not each.level and each.names[:1] == (name,) for each in imported
        )
        is_beside = folder in ("", "src", posixpath.dirname(plan.source.path))
        is_taken, hidden = is_library and is_beside, f"the library `{name}`"
    if is_taken:
        raise refusal("clash", f"{plan.target} would hide {hidden}.", "Choose another name for the module.")


def _refuse_split_reassignment(plan: Plan) -> None:
    """After `K = 1; a = K; K = 2`, an import of `K` can't give `a` the value that it had."""
    top = plan.top
    for found in filter(runs_on_import, top.occurrences([*plan.indexes, *plan.staying])):
        index = top.index_of(found)
        settings = map(top.index_of, found.binding.definitions if found.binding and not found.binds else ())
        for later in (each for each in settings if each > index and not top.is_frame(each)):
            if (later in plan.indexes) != (index in plan.indexes):
                message = (
                    f"`{found.name}` is read at {place(plan.source, found.node)} and then assigned again at "
                    f"{place(plan.source, top.body[later])}, and the move would part the two."
                )
                raise refusal("order_of_effects", message, "Move them together.")


def _refuse_split_variable(plan: Plan) -> None:
    """An import copies a value, so a variable that is assigned again must stay with all that use it."""
    moved, staying = plan.top.occurrences(plan.indexes), plan.top.occurrences(plan.staying)
    shared = {found.name for found in moved} & {found.name for found in staying}
    for name in sorted(shared):
        binding = plan.source.scopes.module.bindings.get(name)
        if binding and is_set_elsewhere(binding):
            writer = next(found for found in binding.definitions if found.scope is not binding.scope)
            sharing = [
                index
                for index in plan.staying
                if any(found.name == name for found in plan.top.globals[index])
            ]
            others = sorted({each for index in sharing for each in plan.top.bound_by(index)})
            raise refusal(
                "split_global",
                f"`{name}` is assigned through `global` at {place(plan.source, writer.node)}, and both the "
                "moved code and the code that stays use it, so it would become two variables.",
                f"Move {quoted(others)} too." if others else "Leave them together.",
                must_come_along=others,
            )
