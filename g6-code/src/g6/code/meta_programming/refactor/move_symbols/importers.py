"""Points the users of moved names at their new module, each in the way that it imported the old."""

import ast
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from g6.code.meta_programming.refactor.editing.imports import Import, Imports, ImportStatement
from g6.code.meta_programming.refactor.move_symbols.plan import Plan
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import Access, accesses, is_package_init
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.scopes import Occurrence, is_builtin
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


def redirect(plan: Plan, imports: Imports, inference: Inference, found: Sequence[Access]) -> None:
    """Rewrites the accesses in `found`. A file gets all its edits at once, as they share its offsets."""
    by_file: dict[Module, list[Access]] = defaultdict(list)
    for access in found:
        by_file[access.module.host].append(access)
    for module, own in by_file.items():
        importer = _Importer(plan, imports, inference, module)
        imports.draft.edit(module.path, importer.edits(own))
        if importer.old_roots:
            unreached = importer.old_roots - {
                each.name for each in accesses(inference, module, importer.old_roots)
            }
            imports.drop_unused(module.path, () if is_package_init(module.path) else unreached)
        imports.add(module.path, importer.at_top)


class _Importer:
    def __init__(self, plan: Plan, imports: Imports, inference: Inference, module: Module) -> None:
        self.plan, self.imports, self.inference, self.module = plan, imports, inference, module
        self.old_roots: set[str] = set()
        self.at_top: list[Import] = []
        self._is_target = module.path == plan.target

    def edits(self, found: Sequence[Access]) -> Iterator[TextEdit]:
        leaving: dict[ast.ImportFrom, list[ast.alias]] = defaultdict(list)
        beside: dict[tuple[ImportStatement, Import], None] = {}
        starred: dict[ast.ImportFrom, list[Import]] = defaultdict(list)
        for access in found:
            match access.node, access.module.parent(access.node) if access.node else None:
                case _ if access.way in ("dotted_string", "prose"):
                    yield self._dotted_string(access)
                case ast.alias() as alias, ast.ImportFrom() as statement:
                    leaving[statement].append(alias)
                case ast.ImportFrom() as star, _:
                    if self._relies_on_star(access.name) and not self._is_target:
                        starred[star].append(Import(self.plan.new_home, access.name))
                case (ast.Attribute(value=owner), _) | (_, ast.Call(args=[owner, *_])):
                    yield self._through_module(access, owner, beside)
        for statement, aliases in leaving.items():
            yield from self._from_import(statement, aliases)
        for star, wanted in starred.items():
            yield self.imports.beside(self.module, star, wanted, leaving=self.module.source.tree.body)
        for neighbour, imported in beside:
            yield self.imports.beside(self.module, neighbour, [imported], leaving=leaving)

    def _from_import(self, statement: ast.ImportFrom, aliases: list[ast.alias]) -> list[TextEdit]:
        aliases.sort(key=statement.names.index)
        if self._is_target:
            for alias in (alias for alias in aliases if alias.asname not in (None, alias.name)):
                message = f"{place(self.module, alias)} imports `{alias.name}` as `{alias.asname}`."
                raise refusal("clash", message, "Import it under its own name first.")
        wanted = (
            []
            if self._is_target
            else [Import(self.plan.new_home, each.name, each.asname) for each in aliases]
        )
        return self.imports.redirected(self.module, statement, aliases, wanted)

    def _relies_on_star(self, name: str) -> bool:
        if self.module.global_named(name):
            return False
        is_spelled = name in self.module.source.text
        return (
            is_spelled
            or is_package_init(self.module.path)
            or bool(accesses(self.inference, self.module, [name]))
        )

    def _through_module(
        self, access: Access, owner: ast.expr, beside: dict[tuple[ImportStatement, Import], None]
    ) -> TextEdit:
        """`old.name` becomes `new.name`, with `new` imported where and as `old` was."""
        source, root = self.module.source, _root(owner)
        found = self.module.scopes.occurrence_of(root)
        definitions = found.binding.definitions if found and found.binding else []
        if found is None or not definitions or not all(each.statement for each in definitions):
            message = (
                f"{place(self.module, owner)} reaches `{access.name}` through a module that it did not "
                "import by name."
            )
            raise refusal("importer", message, "Import the module there first, or pass `keep_old`.")
        self.old_roots.add(found.name)
        if (
            self._is_target
            and access.way == "attribute"
            and found.scope.lookup(access.name) in (None, self.module.scopes.module.bindings.get(access.name))
        ):
            return TextEdit(*access.span, access.name)
        statement = self._import_of(definitions, owner)
        spelled, imported = self._new_module(found, statement)
        if imported:
            beside[statement, imported] = None
        return TextEdit(*source.span(owner), spelled)

    def _import_of(self, definitions: list[Occurrence], owner: ast.expr) -> ImportStatement:
        exact = (each for each in definitions if getattr(each.node, "name", "") == ast.unparse(owner))
        statement = next(exact, definitions[-1]).statement
        assert statement is not None
        return statement

    def _new_module(self, use: Occurrence, like: ImportStatement) -> tuple[str, Import | None]:
        """How the new module is spelled at the use, and the import that is still needed for that."""
        home, layout = self.plan.new_home, self.imports.draft.layout
        package, short = posixpath.split(home)
        dotted = self.imports.names.absolute(self.module, home) or short
        for each in self.module.scopes.occurrences:
            if (
                each.statement
                and isinstance(each.node, ast.alias)
                and each.binding is use.scope.lookup(each.name)
            ):
                made = Import.of(layout, self.module.path, each.statement, each.node)
                is_it = (made.module == home and not made.name) or (made.module, made.name) == (
                    package,
                    short,
                )
                if (
                    is_it
                    and self.module.parent(each.statement) is self.module.parent(like)
                    and each.line <= use.line
                ):
                    return made.alias or made.name or dotted, None
        if "." in dotted and isinstance(like, ast.Import) and use.name == dotted.partition(".")[0]:
            return dotted, Import(home)
        name = next(each for each in (short, f"{short}_module", f"_{short}_module") if self._is_free(each))
        alias = None if name == short else name
        is_in_package = "." in dotted or bool(getattr(like, "level", 0))
        return name, Import(package, short, alias) if is_in_package else Import(home, None, alias)

    def _is_free(self, name: str) -> bool:
        return not self.module.scopes.named(name) and not is_builtin(name)

    def _dotted_string(self, access: Access) -> TextEdit:
        start, end = access.span
        new = self.imports.names.absolute(self.module, self.plan.new_home) or self.plan.new_home.replace(
            "/", "."
        )
        return TextEdit(start, end - len(access.name) - 1, new)


def imports_of_module(project: Snapshot, module: Module, stem: str) -> Collection[Occurrence]:
    """The file's imports of the module, or of its names."""
    layout, (package, short) = project.layout, posixpath.split(stem)
    found = []
    for each in module.scopes.occurrences:
        if each.statement and isinstance(each.node, ast.alias):
            made = Import.of(layout, module.path, each.statement, each.node)
            found += [each] if made.module == stem or (made.module, made.name) == (package, short) else []
    return found


def _root(node: ast.expr) -> ast.expr:
    return _root(node.value) if isinstance(node, ast.Attribute) else node
