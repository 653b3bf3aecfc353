"""Proposes the code that keeps an old name working, in a project in which the rename or move is done."""

import ast
from collections.abc import Callable, Sequence
from typing import Literal

from g6.code.meta_programming.checks.kept_names import ONLY_ADDED, check_only_added
from g6.code.meta_programming.checks.meanings import Comparison
from g6.code.meta_programming.refactor.editing.definitions import TopLevel
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.exports import export
from g6.code.meta_programming.refactor.editing.imports import Import, Imports
from g6.code.meta_programming.refactor.keeping import shims
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import is_set_elsewhere
from g6.code.meta_programming.semantics.exports import lists_in_all
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class
from g6.code.meta_programming.semantics.module_access import is_package_init
from g6.code.meta_programming.semantics.references import Target, find_references, role_of
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.statements import (
    indent_unit,
    indentation,
    insertion,
    is_text,
    own_lines,
    stands_alone,
)
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names
from g6.code.meta_programming.workspace.snapshot import Snapshot

Keeping = Literal["alias", "deprecated"]


def propose_keeping_name(project: Snapshot, renamed: Target, old: str, how: Keeping) -> Proposal:
    """`renamed` is the symbol under its new name."""
    inference = Inference(project)
    uses = [use for use in find_references(inference, renamed).certain() if use.module.host is use.module]
    return _proposal(
        project, old, lambda imports: _Keeper(imports, inference, old, renamed.word, how).keep(uses)
    )


def propose_deprecating_moved(
    project: Snapshot, path: str, names: Sequence[str], to: str, exported: Sequence[str]
) -> Proposal:
    """The old module imports each name only when asked for it, which can close no cycle."""

    def add(imports: Imports) -> None:
        home = stem_of(to)
        for name in (name for name in names if not imports.draft.module(path).global_named(name)):
            module = imports.draft.module(path)
            instead = f"{imports.names.absolute(module, home) or home}.{name}"
            _serve_by_hook(imports, path, name, instead, name, imports.text(module, [Import(home, name)]))
        export(imports.draft, path, exported)

    return _proposal(project, names[0], add)


def propose_keeping_module(project: Snapshot, old_path: str, new_path: str, how: Keeping) -> Proposal:
    def add(imports: Imports) -> None:
        module = imports.draft.module(old_path)
        old, new = (imports.names.absolute(module, stem_of(path)) or "" for path in (old_path, new_path))
        moved = project.module(new_path) or module
        shim = shims.module_alias(old, new, how == "deprecated").replace("\n", moved.source.newline)
        imports.draft.edit(old_path, [TextEdit(0, 0, shim)])

    return _proposal(project, stem_of(old_path).rpartition("/")[2], add, created=[old_path])


def _proposal(
    project: Snapshot, old: str, add: Callable[[Imports], None], created: Sequence[str] = ()
) -> Proposal:
    draft = Draft(project, created)
    add(Imports(draft))

    def make_changes(_: Sequence[Use]) -> Changes:
        changes, after = draft.finished([ONLY_ADDED], [old])
        check_only_added(Comparison(project, after, draft.paths, [old]), shims.KEYWORD_DECORATOR)
        return changes

    return Proposal("", f"Keep `{old}` working", old, [], [], [], make_changes)


class _Keeper:
    def __init__(self, imports: Imports, inference: Inference, old: str, new: str, how: Keeping) -> None:
        self.imports, self.draft, self.inference = imports, imports.draft, inference
        self.old, self.new, self.warns = old, new, how == "deprecated"

    def keep(self, uses: Sequence[Use]) -> None:
        setting = [
            use
            for use in uses
            if role_of(use) in ("definition", "write") and use.node and not use.module.path.endswith(".pyi")
        ]
        if any(isinstance(use.node, ast.arg) for use in setting):
            self._keep_keyword([use for use in setting if isinstance(use.node, ast.arg)])
        elif homes := [
            use
            for use in setting
            if use.occurrence and use.occurrence.binding and use.occurrence.binding.scope.kind == "module"
        ]:
            self._keep_global(homes, [use for use in uses if isinstance(use.node, ast.alias)])
        elif members := [
            use
            for use in setting
            if use.node
            and use.module.class_around(use.node)
            and not (use.occurrence and use.occurrence.scope.kind == "function")
        ]:
            self._keep_member(members)
        else:
            raise refusal(
                "nothing_to_keep", f"No other code can have known `{self.old}`.", "Leave out `keep_old`."
            )

    def _keep_global(self, definitions: Sequence[Use], imports: Sequence[Use]) -> None:
        home, binding = definitions[0].module, definitions[0].occurrence.binding  # type: ignore[union-attr]
        assert binding is not None
        if is_set_elsewhere(binding) and not self.warns:
            raise refusal(
                "split_global",
                f"`{self.new}` is assigned again, and an alias would keep its first value.",
                'Use `keep_old="deprecated"`.',
            )
        is_function = all(isinstance(use.node, FunctionNode) for use in definitions)
        by_hook = self.warns and not is_function
        if not by_hook:
            top = TopLevel(home)
            last = top.body[top.defining(top.bound_by(top.index_of(binding.definitions[-1])))[-1]]
            text = (
                shims.wrapper(self.old, self.new, is_typed=_is_typed(home))
                if self.warns
                else f"{self.old} = {self.new}"
            )
            self._add(
                home,
                own_lines(home.source, last).end,
                text,
                "",
                blank_lines=0 if isinstance(last, ast.Assign | ast.AnnAssign) else 2,
            )
        holders = [
            use
            for use in imports
            if getattr(use.node, "asname", None) in (None, self.new) and use.module.global_named(self.new)
        ]
        for use in (
            use for use in holders if is_package_init(use.module.path) or lists_in_all(use.module, self.new)
        ):
            if by_hook:
                _serve_by_hook(self.imports, use.module.path, self.old, self.new, self.new)
            else:
                alias = self.old if getattr(use.node, "asname", None) else None
                self.imports.add(use.module.path, [Import(stem_of(home.path), self.old, alias)])
        if by_hook:
            _serve_by_hook(self.imports, home.path, self.old, self.new, self.new)
        for module in {home, *(use.module for use in holders)}:
            export(self.draft, module.path, [self.old] if lists_in_all(module, self.new) else [])

    def _keep_member(self, definitions: Sequence[Use]) -> None:
        last = {(use.module, use.module.class_around(use.node)): use for use in definitions if use.node}
        edits: dict[Module, list[TextEdit]] = {module: [] for module, _ in last}
        for (module, cls), use in last.items():
            assert cls is not None
            classes, kind = self.inference.classes, Class(module, cls)
            if (classes.has_fields(kind) and not isinstance(use.node, FunctionNode)) or not stands_alone(
                module.source, cls.body[-1]
            ):
                raise refusal(
                    "nothing_to_keep",
                    f"The constructor of `{cls.name}` can't go on taking `{self.old}`.",
                    "Leave out `keep_old`.",
                )
            statement = module.statement_of(use.node or cls)
            is_in_body = isinstance(statement, ast.stmt) and statement in cls.body
            text = self._member_text(module, cls, use, is_in_body)
            after = statement if isinstance(statement, ast.stmt) and is_in_body else cls.body[-1]
            room = 1 if "def " in text or isinstance(after, FunctionNode) else 0
            edits[module].append(
                _inserted(
                    module,
                    own_lines(module.source, after).end,
                    text,
                    indentation(module.source, cls.body[0]),
                    room,
                )
            )
        for module, made in edits.items():
            self.draft.edit(module.path, made)
            _import_for(self.imports, module.path, "".join(edit.text for edit in made))

    def _member_text(self, module: Module, cls: ast.ClassDef, use: Use, is_in_body: bool) -> str:
        decorators = decorator_names(use.node) if isinstance(use.node, FunctionNode) else set()
        is_method = isinstance(use.node, FunctionNode) and not any(
            "property" in each or each.endswith("etter") for each in decorators
        )
        is_constant = (
            is_in_body
            and not isinstance(use.node, FunctionNode)
            and not self.inference.classes.stores(Class(module, cls), self.new)
        )
        if (is_method or is_constant) and not self.warns:
            return f"{self.old} = {self.new}"
        if is_constant:
            raise refusal(
                "nothing_to_keep",
                f"A class's constant such as `{self.new}` can't warn when it is read.",
                'Use `keep_old="alias"`.',
            )
        if not is_method:
            return shims.forwarding_property(self.old, self.new, self.warns, _is_typed(module))
        if decorators & {"staticmethod", "classmethod"}:
            return "@classmethod\n" + shims.wrapper(self.old, self.new, "cls", "cls", _is_typed(module))
        return shims.wrapper(self.old, self.new, "self", "self", _is_typed(module))

    def _keep_keyword(self, parameters: Sequence[Use]) -> None:
        for module in dict.fromkeys(use.module for use in parameters):
            source = module.source
            found = (
                module.scopes.occurrence_of(use.node)
                for use in parameters
                if use.module is module and use.node
            )
            functions = [each.scope.node for each in found if each]
            plain = [
                each
                for each in functions
                if isinstance(each, ast.FunctionDef) and "overload" not in decorator_names(each)
            ]
            if not plain or any(isinstance(each, ast.AsyncFunctionDef | ast.Lambda) for each in functions):
                raise refusal(
                    "nothing_to_keep",
                    "Only a plain `def` can go on taking an old keyword.",
                    "Leave out `keep_old`.",
                )
            line = f'@{shims.KEYWORD_DECORATOR}("{self.old}", "{self.new}", warns={self.warns})'
            edits = [
                _inserted(module, source.offset(each.lineno, 0), line, indentation(source, each), 0)
                for each in plain
            ]
            self.draft.edit(module.path, edits)
            if not module.global_named(shims.KEYWORD_DECORATOR):
                top = TopLevel(self.draft.module(module.path))
                first = top.body[top.index_of(top.module.scopes.named(shims.KEYWORD_DECORATOR)[0])]
                self._add(
                    top.module,
                    own_lines(top.module.source, first).start,
                    shims.keyword_decorator(_is_typed(module)),
                    "",
                    2,
                )

    def _add(self, module: Module, offset: int, text: str, indent: str, blank_lines: int) -> None:
        self.draft.edit(module.path, [_inserted(module, offset, text, indent, blank_lines)])
        _import_for(self.imports, module.path, text)


def _serve_by_hook(
    imports: Imports, path: str, old: str, instead: str, value: str, statement: str = ""
) -> None:
    """Through the module's `__getattr__`, so that the old name is the same object and still warns."""
    module = imports.draft.module(path)
    source, binding = module.source, module.global_named("__getattr__")
    hook = binding.definitions[-1].node if binding else None
    if hook is None:
        text = shims.module_hook(shims.hook_branch("name", old, instead, value, statement), _is_typed(module))
        edit = _inserted(module, len(source.text), text, "", 2)
    elif isinstance(hook, ast.FunctionDef) and hook.args.args and stands_alone(source, first := hook.body[0]):
        text = shims.hook_branch(hook.args.args[0].arg, old, instead, value, statement)
        edit = _inserted(
            module, own_lines(source, first)[is_text(first)], text, indentation(source, first), 0
        )
    else:
        raise refusal("clash", f"{path} has a `__getattr__` that is not a plain function.")
    imports.draft.edit(path, [edit])
    _import_for(imports, path, text)


def _inserted(module: Module, offset: int, text: str, indent: str, blank_lines: int) -> TextEdit:
    lines = (line.replace("    ", indent_unit(module.source)) for line in text.splitlines())
    return insertion(module.source, offset, "\n".join(line and indent + line for line in lines), blank_lines)


def _import_for(imports: Imports, path: str, text: str) -> None:
    known = {
        "warnings.": Import("warnings", is_outside=True),
        "functools.": Import("functools", is_outside=True),
        ": Any": Import("typing", "Any", is_outside=True),
        "-> Any": Import("typing", "Any", is_outside=True),
    }
    wanted = [made for spelled, made in known.items() if spelled in text]
    module = imports.draft.module(path)
    for made in wanted:
        binding = module.global_named(made.name or made.module)
        if binding and any(
            each.statement is None or getattr(each.statement, "level", 0) for each in binding.definitions
        ):
            raise refusal(
                "clash", f"{path} has a `{binding.name}` of its own, and the standard one is needed."
            )
    imports.add(path, wanted)


def _is_typed(module: Module) -> bool:
    return any(getattr(node, "returns", None) for node in ast.walk(module.source.tree))
