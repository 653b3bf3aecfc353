"""The places outside a module that reach one of its globals through that module."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from g6.code.meta_programming.semantics.exports import imported_stem, star_exports
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import ModuleObject
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.workspace.doctests import doctests_spelling
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import STAR_IMPORT, Module, last_name, string_value
from g6.code.meta_programming.workspace.snapshot import Snapshot

_STAR_IMPORT = re.compile(STAR_IMPORT.encode())
Way = Literal[
    "import",  # from shop import price
    "star",  # from shop import *
    "attribute",  # shop.price
    "write",  # shop.price = 1
    "lookup",  # getattr(shop, "price"), patch.object(shop, "price")
    "dotted_string",  # "shop.price" in code or settings
    "prose",  # the same in a comment, a docstring or a page
]


@dataclass(frozen=True)
class Access:
    module: Module
    name: str
    way: Way
    node: ast.AST | None
    """The alias, the star import, the attribute or the string."""
    span: Span
    """For a dotted string, the whole of `shop.price`."""

    @property
    def relies_on_it(self) -> bool:
        """Whether it could break if the module lost the name."""
        return self.way != "prose" and (self.way != "star" or self.name in self.module.source.text)

    @property
    def may_replace(self) -> bool:
        """Whether it may rebind the module's name. A patch of `shop.requests.get` changes the object."""
        goes_deeper = self.module.host.source.text.startswith(".", self.span.end)
        return self.way in ("write", "lookup") or (self.way == "dotted_string" and not goes_deeper)


def accesses(inference: Inference, owner: Module, names: Collection[str]) -> list[Access]:
    project, stem = inference.project, stem_of(owner.path)
    word, near = _spelling_of(project, stem)
    found: list[Access] = []
    for name in names:
        paths = [path for path in project.paths_containing([name], near) if path != owner.path]
        for module in _code_in(inference, paths, name):
            found += _in_code(inference, stem, module, name)
        for module in project.modules(project.paths_containing([f"{word}.{name}", f"{word}:{name}"], near)):
            found += _in_text(inference, stem, module, word, name)
    for module, star in star_importers(project, stem):
        carried = (name for name in names if star_exports(owner, name))
        found += (Access(module, name, "star", star, module.extent(star)) for name in carried)
    return found


def star_importers(project: Snapshot, stem: str) -> Iterator[tuple[Module, ast.ImportFrom]]:
    code = filter(project.is_python, _spelling_of(project, stem)[1])
    for module in project.modules(project.paths_where(_STAR_IMPORT.search, code)):
        stars = module.scopes_for().star_imports
        yield from ((module, star) for star in stars if imported_stem(project, module, star) == stem)


def _spelling_of(project: Snapshot, stem: str) -> tuple[str, list[str]]:
    """The module's last name, and the files that may import it: those that spell it, and its own."""
    word = posixpath.basename(stem) or project.root.name
    inside = (path for path in project.python if _is_inside(path, stem))
    return word, sorted({*project.paths_spelling(word), *inside})


def is_package_init(path: str) -> bool:
    """Whether the file is an `__init__.py`, whose imports count as exports."""
    return posixpath.basename(path) == "__init__.py"


def is_module(inference: Inference, module: Module, node: ast.AST, stem: str) -> bool:
    values = inference.infer(module, node) if isinstance(node, ast.expr) else ()
    return ModuleObject(stem) in values


def _is_inside(path: str, package: str) -> bool:
    return path.startswith(f"{package}/") or not package


def _code_in(inference: Inference, paths: list[str], name: str) -> Iterator[Module]:
    for module in inference.project.modules(paths):
        yield from [module] if inference.project.is_python(module.path) else []
        yield from doctests_spelling(module, name)


def _in_code(inference: Inference, stem: str, module: Module, name: str) -> Iterator[Access]:
    for node in module.nodes_spelling(name):
        way: Way | None = None
        match node, module.parent(node):
            case ast.alias(name=imported), ast.ImportFrom() as statement if imported == name:
                way = "import" if imported_stem(inference.project, module, statement) == stem else None
            case ast.Attribute(attr=attribute, ctx=context), _ if attribute == name:
                if is_module(inference, module, node.value, stem):
                    way = "attribute" if isinstance(context, ast.Load) else "write"
            case ast.Constant(), ast.Call(args=[first, *_]) if string_value(node) == name:
                way = "lookup" if is_module(inference, module, first, stem) else None
            case ast.keyword(arg=keyword), ast.Call(args=[first, *_]) if keyword == name:
                is_patch = last_name(module.parent(node)) == "multiple"
                way = "lookup" if is_patch and is_module(inference, module, first, stem) else None
        if way:
            yield Access(module, name, way, node, module.extent(node))


def _in_text(inference: Inference, stem: str, module: Module, word: str, name: str) -> Iterator[Access]:
    project, source = inference.project, module.source
    for found in re.finditer(
        rf"(?<![\w.])(\.*(?:\w+\.)*{re.escape(word)})[.:]{re.escape(name)}\b", source.text
    ):
        resolved = project.layout.resolve(module.path, found[1].lstrip("."))
        if resolved != stem and (resolved is not None or not found[1].startswith(".")):
            continue
        span = Span(*found.span())
        if not project.is_python(module.path):
            yield Access(
                module, name, "prose" if module.path.endswith(PROSE_SUFFIXES) else "dotted_string", None, span
            )
            continue
        strings = (node for node in module.find(ast.Constant, name) if found[0] in (string_value(node) or ""))
        string = next((node for node in strings if span.start in range(*module.extent(node))), None)
        if string is None:
            if any(start <= span.start < end for start, end in source.lexemes.comments):
                yield Access(module, name, "prose", None, span)
        elif not module.is_quoted(string):
            is_docstring = isinstance(module.parent(string), ast.Expr)
            yield Access(module, name, "prose" if is_docstring else "dotted_string", string, span)
