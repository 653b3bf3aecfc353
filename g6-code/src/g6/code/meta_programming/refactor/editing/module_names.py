"""How a file should write the name of one of the project's modules."""

import ast
import posixpath
from collections.abc import Iterable, Iterator

from g6.code.meta_programming.workspace.layout import Layout, folders_above
from g6.code.meta_programming.workspace.modules import Module


class ModuleNames:
    """`examples` are files whose imports show which folders are on `sys.path`, and the project's style."""

    def __init__(self, layout: Layout, examples: Iterable[Module]) -> None:
        self.layout = layout
        self.examples = list(examples)

    def absolute(self, importer: Module, stem: str) -> str | None:
        """None if no dotted name would find the module from there."""
        shown = (base for module in (importer, *self.examples) for base in self._bases(module))
        own = self.layout.import_root(stem)
        is_beside = own in folders_above(importer.path) or posixpath.dirname(stem) != own
        for base in (*shown, *([own] if is_beside else []), *reversed(list(folders_above(stem)))):
            if stem.startswith(f"{base}/" if base else ""):
                names = [
                    *(() if base else self.layout.root_package),
                    *filter(None, stem.removeprefix(base).split("/")),
                ]
                if (
                    all(map(str.isidentifier, names))
                    and self.layout.resolve(importer.path, ".".join(names)) == stem
                ):
                    return ".".join(names)
        return None

    def relative(self, importer: Module, stem: str) -> str | None:
        """None unless one package holds both."""
        for level, folder in enumerate(folders_above(importer.path), 1):
            is_shown = level <= max((each.level for each in _from_imports(importer)), default=0)
            if not (self.layout.is_package(folder) or is_shown):
                return None
            if stem == folder or stem.startswith(f"{folder}/" if folder else ""):
                return "." * level + stem.removeprefix(folder).strip("/").replace("/", ".")
        return None

    def for_from(self, importer: Module, stem: str, like: ast.AST | None = None) -> str | None:
        """The name after `from`, in the style of the statement `like`, or else of the file."""
        if isinstance(like, ast.Import | ast.ImportFrom):
            is_relative = bool(getattr(like, "level", 0))
        else:
            styles = (self._is_relative(module) for module in (importer, *self.examples))
            is_relative = next((style for style in styles if style is not None), False)
        if is_relative:
            return self.relative(importer, stem) or self.absolute(importer, stem)
        return self.absolute(importer, stem) or self.relative(importer, stem)

    def _is_relative(self, module: Module) -> bool | None:
        own = [
            each
            for each in _from_imports(module)
            if self.layout.resolve(module.path, each.module, each.level) is not None
        ]
        return 2 * sum(bool(each.level) for each in own) > len(own) if own else None

    def _bases(self, module: Module) -> Iterator[str]:
        for node in module.source.tree.body:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) and not node.level else []
            for name in names:
                stem = self.layout.resolve(module.path, name)
                if stem is not None and f"/{stem}".endswith(suffix := "/" + name.replace(".", "/")):
                    yield f"/{stem}".removesuffix(suffix).lstrip("/")


def _from_imports(module: Module) -> list[ast.ImportFrom]:
    return [node for node in module.source.tree.body if isinstance(node, ast.ImportFrom)]
