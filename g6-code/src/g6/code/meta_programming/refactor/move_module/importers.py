"""The edits that keep one file's imports, and the names that they bind, meaning the moved module."""

import ast
import posixpath
from collections.abc import Collection

from g6.code.meta_programming.refactor.move_module import statements
from g6.code.meta_programming.refactor.move_module.destination import Relocation, refusal
from g6.code.meta_programming.semantics.clashes import find_clash
from g6.code.meta_programming.semantics.exports import all_entries, imported_stem, lists_in_all
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import ModuleObject
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.layout import folders_above, stem_of
from g6.code.meta_programming.workspace.modules import Module


class Importer:
    """`relied_on` are the files from which other code takes the module by its old name."""

    def __init__(
        self, inference: Inference, move: Relocation, module: Module, relied_on: Collection[str]
    ) -> None:
        self.inference = inference
        self.move = move
        self.module = module
        self.layout = move.project.layout
        self.is_relied_on = module.host is module and module.path in relied_on
        self.edits: set[TextEdit] = set()
        self.renamed: set[Binding] = set()

    def rewrite(self) -> set[TextEdit]:
        module, name = self.module, self.move.old_name
        nodes = module.nodes_spelling("import" if module.path in self.move.moves else name)
        for node in nodes:
            if isinstance(node, ast.ImportFrom):
                self._rewrite_from(node)
            elif isinstance(node, ast.Import):
                self._rewrite_import(node)
        for attribute in module.find(ast.Attribute, name):
            if attribute.attr == name and self._is_reached_through_parent(attribute):
                self._rewrite_attribute(attribute)
        self._rewrite_implicit_names()
        return self.edits

    def _replace(self, span: Span, text: str) -> None:
        """`span` is in the module's own source."""
        self._replace_in_file(self.module.locate(span), text)

    def _replace_in_file(self, span: Span, text: str) -> None:
        if self.module.host.source.text[slice(*span)] != text:
            self.edits.add(TextEdit(*span, text))

    def _add_before(self, statement: ast.stmt, text: str) -> None:
        is_doctest = self.module.host is not self.module
        start, end, added = statements.added_before(
            self.module.source, statement, text, on_one_line=is_doctest
        )
        self._replace(Span(start, end), added)

    def _absolute(self, stem: str, written: str | None, resolved: str) -> str:
        """The name of `stem`, from the same starting folder as the name `written` for `resolved`."""
        base = "/".join(resolved.split("/")[: -written.count(".") - 1]) if written else None
        return self.move.dotted(stem, base)

    def _clause(self, statement: ast.ImportFrom, resolved: str, stem: str) -> str:
        """What to write after `from` for `stem`, relative if the statement was and still can be."""
        if not statement.level:
            return self._absolute(stem, statement.module, resolved)
        path = self.move.moves.get(self.module.path, self.module.path)
        for level, folder in enumerate(folders_above(path), 1):
            is_inside = self.move.layout.is_package(folder) or (
                level <= statement.level and self.move.stays_in_place
            )
            if is_inside and f"{stem}/".startswith(f"{folder}/" if folder else ""):
                return "." * level + stem.removeprefix(folder).strip("/").replace("/", ".")
        return self.move.dotted(stem)

    def _rewrite_from(self, statement: ast.ImportFrom) -> None:
        move, source = self.move, self.module.source
        stem = imported_stem(move.project, self.module, statement)
        if stem is None:
            self._rewrite_unseen_relative(statement)
            return
        taken = [alias for alias in statement.names if self._takes_the_module(stem, alias)]
        if move.stays_in_place:
            for alias in taken:
                self._replace(statements.imported_path(source, alias), self._named(alias))
        elif taken:
            if len(taken) > 1:
                raise self._by_hand(statement, "it imports the module twice")
            parent = self._clause(statement, stem, posixpath.dirname(move.new))
            is_top = "." not in move.dotted(move.new) and not parent.startswith(".")
            alias = taken[0]
            named = self._named(alias) + (f" as {alias.asname}" if alias.asname else "")
            text = f"import {named}" if is_top else f"from {parent} import {named}"
            if len(statement.names) == 1 and statement.lineno == statement.end_lineno:
                self._replace(source.span(statement), text)
                return
            if len(statement.names) == 1 and not is_top:
                self._replace(statements.from_clause(source, statement), parent)
                self._replace(source.span(alias), named)
                return
            self._add_before(statement, text)
            start, end, _ = statements.without_alias(source, statement, alias)
            self._replace(Span(start, end), "")
        path = move.moves.get(self.module.path, self.module.path)
        if move.layout.resolve(path, statement.module, statement.level) != move.moved(stem):
            self._replace(
                statements.from_clause(source, statement), self._clause(statement, stem, move.moved(stem))
            )

    def _rewrite_unseen_relative(self, statement: ast.ImportFrom) -> None:
        """A relative import of something unseen, such as a compiled module, must keep its starting folder."""
        start = self.layout.resolve(self.module.path, None, statement.level) if statement.level else None
        if start is not None and self.module.path in self.move.moves:
            target = "/".join(filter(None, [self.move.moved(start), *(statement.module or "").split(".")]))
            self._replace(
                statements.from_clause(self.module.source, statement), self._clause(statement, start, target)
            )

    def _takes_the_module(self, stem: str, alias: ast.alias) -> bool:
        if alias.name != self.move.old_name or self.layout.submodule(stem, alias.name) != self.move.old:
            return False
        is_own_package = self.module.path in self.layout.files(stem) and self.module.host is self.module
        return is_own_package or ModuleObject(self.move.old) in self.inference.names.in_module(
            stem, alias.name
        )

    def _named(self, alias: ast.alias) -> str:
        """The module's new name as an import gives it: bare if the binding can follow, else with `as`."""
        old, new = self.move.old_name, self.move.new_name
        if old == new or alias.asname not in (None, old):
            return new
        if alias.asname is None:
            return new if self._rename_binding(alias) else f"{new} as {old}"
        if self.move.stays_in_place and self._rename_binding(alias):
            self._replace_in_file(self.module.identifier(alias), new)
        return new

    def _rename_binding(self, alias: ast.alias) -> bool:
        found = self.module.scopes.occurrence_of(alias)
        binding = found.binding if found else None
        if binding is None or not self._can_follow(binding):
            return False
        self.renamed.add(binding)
        for use in binding.occurrences:
            if use.role != "import":
                self._replace(use.span, self.move.new_name)
        if binding.scope.kind == "module":
            self._rename_in_all()
        return True

    def _can_follow(self, binding: Binding) -> bool:
        module, old = self.module, self.move.old
        values = self.inference.names.of_binding(module, binding)
        others = [use for use in binding.definitions if use.role == "import" and not self._names_it(use.node)]
        if values != {ModuleObject(old)} or others or binding.scope.kind == "class":
            return False
        if any(use.quote and not use.quote.exact for use in binding.occurrences):
            return False
        # The package's own attribute is followed everywhere, but only while the module stays in it.
        is_exported = self.is_relied_on or lists_in_all(module, binding.name)
        if binding.scope.kind == "module" and (
            not self.move.stays_in_place if self._is_parent else is_exported
        ):
            return False
        return find_clash(module.scopes, binding, self.move.new_name) is None

    def _names_it(self, alias: ast.AST) -> bool:
        return isinstance(alias, ast.alias) and alias.name.partition(".")[0] == self.move.old_name

    @property
    def _is_parent(self) -> bool:
        return self.module.host is self.module and stem_of(self.module.path) == posixpath.dirname(
            self.move.old
        )

    def _rename_in_all(self) -> None:
        for entry in all_entries(self.module):
            for span in self.module.words_in(entry, self.move.old_name):
                self._replace_in_file(span, self.move.new_name)

    def _rewrite_import(self, statement: ast.Import) -> None:
        for alias in statement.names:
            stem = self.layout.resolve(self.module.path, alias.name)
            if stem is None or not self.move.covers(stem):
                continue
            span = statements.imported_path(self.module.source, alias)
            dotted = self._absolute(self.move.moved(stem), alias.name, stem)
            old_top, new_top = alias.name.partition(".")[0], dotted.partition(".")[0]
            binds_the_module = alias.name.count(".") == stem.removeprefix(self.move.old).count("/")
            if alias.asname or (old_top == new_top and not binds_the_module):
                self._replace(span, dotted)
            elif binds_the_module:
                self._replace(span, self._import_of_top_module(alias, dotted, stem))
            else:
                self._require_free(alias, new_top)
                keeps_old_top = self._is_top_still_used(alias)
                self._replace(span, f"{old_top}, {dotted}" if keeps_old_top else dotted)

    def _import_of_top_module(self, alias: ast.alias, dotted: str, stem: str) -> str:
        """For `import old` and `import old.part`, which bind the moved module itself."""
        module_name = dotted.removesuffix(stem.removeprefix(self.move.old).replace("/", "."))
        if "." not in module_name and (module_name == self.move.old_name or self._rename_binding(alias)):
            return dotted
        binding = f"{module_name} as {self.move.old_name}"
        if dotted == module_name:
            return binding
        self._require_free(alias, dotted.partition(".")[0])
        return f"{dotted}, {binding}"

    def _is_top_still_used(self, alias: ast.alias) -> bool:
        found = self.module.scopes.occurrence_of(alias)
        uses = found.binding.occurrences if found and found.binding else []
        return any(use.role == "load" and not self._leads_to_module(use.node) for use in uses)

    def _leads_to_module(self, name: ast.AST) -> bool:
        for _, parent in self.module.ancestry(name):
            if not isinstance(parent, ast.Attribute):
                break
            if parent.attr == self.move.old_name and self._is_reached_through_parent(parent):
                return True
        return False

    def _require_free(self, node: ast.AST, top: str) -> None:
        """A new `import top...` may share its name only with other imports of that package."""
        for found in self.module.scopes.named(top):
            alias = found.node
            is_same_package = isinstance(found.statement, ast.Import) and not getattr(alias, "asname", None)
            if found.binding is None or (found.binds and not is_same_package):
                raise self._by_hand(node, f"`{top}` already means something else there")

    def _is_reached_through_parent(self, node: ast.Attribute) -> bool:
        owners = [
            value
            for value in self.inference.infer(self.module, node.value)
            if isinstance(value, ModuleObject)
        ]
        is_child = any(self.layout.submodule(owner.stem, node.attr) == self.move.old for owner in owners)
        return is_child and ModuleObject(self.move.old) in self.inference.infer(self.module, node)

    def _rewrite_attribute(self, node: ast.Attribute) -> None:
        module = self.module
        if self.move.stays_in_place:
            self._replace_in_file(module.identifier(node), self.move.new_name)
            return
        start: ast.expr = node
        while isinstance(start, ast.Attribute):
            start = start.value
        found = module.scopes.occurrence_of(start)
        imports = (
            [use for use in found.binding.definitions if use.statement] if found and found.binding else []
        )
        if not imports or imports[0].statement is None:
            raise self._by_hand(node, "the package there does not come from an import")
        dotted = self.move.dotted(self.move.new)
        for use in imports:
            written = getattr(use.node, "name", "")
            stem = (
                self.layout.resolve(module.path, written) if isinstance(use.statement, ast.Import) else None
            )
            if stem is not None and self.move.covers(stem):
                dotted = self._absolute(self.move.new, written, stem)
                break
        else:
            self._add_before(imports[0].statement, f"import {dotted}")
        self._require_free(node, dotted.partition(".")[0])
        self._replace_in_file(Span(module.identifier(start).start, module.identifier(node).end), dotted)

    def _rewrite_implicit_names(self) -> None:
        """A package has its submodules as globals without naming them, and `__all__` passes them on."""
        module, old = self.module, self.move.old_name
        if old in module.scopes.module.bindings or (old == self.move.new_name and self.move.stays_in_place):
            return
        parent = posixpath.dirname(self.move.old)
        project = self.move.project
        starred = any(imported_stem(project, module, star) == parent for star in module.scopes.star_imports)
        has_it = self._is_parent or starred or (module.host is not module and self._host_followed())
        if not has_it or self.inference.names.in_module(parent, old) != {ModuleObject(self.move.old)}:
            return
        uses = [found for found in module.scopes.named(old) if found.binding is None]
        if self.move.stays_in_place:
            for found in uses:
                self._replace(found.span, self.move.new_name)
            self._rename_in_all()
        elif not any(package.global_named(old) for package in project.modules_of(parent)):
            mentions = [found.node for found in uses] + [e for e in all_entries(module) if e.value == old]
            if mentions:
                raise self._by_hand(mentions[0], "it is used with no import")

    def _host_followed(self) -> bool:
        host = Importer(self.inference, self.move, self.module.host, ())
        host.rewrite()
        return any(binding.scope.kind == "module" for binding in host.renamed)

    def _by_hand(self, node: ast.AST, reason: str) -> Exception:
        message = f"`{self.move.old_name}` at {place(self.module, node)} can't follow the move: {reason}."
        return refusal("importer", message, "Import the module there under a name of its own first.")
