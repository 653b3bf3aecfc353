"""Text that may mean a module without being its full dotted name: `".draw"`, `"draw"`, `kit/draw.py`."""

import ast
import posixpath
import re
from collections.abc import Iterator

from g6.code.meta_programming.refactor.move_module.destination import Relocation
from g6.code.meta_programming.refactor.move_module.mentions import replacement
from g6.code.meta_programming.semantics.exposure.definitions import loading_facts
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.search.strings import template_tags
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.workspace.files import (
    LAUNCHER_SUFFIXES,
    SETTINGS_SUFFIXES,
    TEMPLATE_SUFFIXES,
)
from g6.code.meta_programming.workspace.layout import folders_above, join, stem_of
from g6.code.meta_programming.workspace.modules import Module, last_name, string_value, whole_word

_PATH_BEFORE = re.compile(r"[\w./-]*\Z")
_PATH_AFTER = re.compile(r"[\w./-]*")
_LISTING_CALLS = ("iter_modules", "walk_packages")
_LOAD_TAG = re.compile(r"\{%\s*load\s")
_LOOK_BACK = 300


def spelled_uses(inference: Inference, move: Relocation, is_imported: bool) -> Iterator[Use]:
    """`is_imported` says whether any import statement of the project names the module."""
    project, name = move.project, move.old_name
    loaders = list(_loaders(move))
    for module, call, is_specific in loaders:
        if is_specific or not is_imported:
            yield warning(module, call, f"This imports modules by a computed name, which may be `{name}`.")
    # `import_module(name)` alone takes a full dotted name, and not a last part.
    is_loaded = any(is_specific or not _takes_a_full_name(call) for _, call, is_specific in loaders) or any(
        any(loading_facts(inference, path)) for path in move.moves
    )
    for module in project.modules(project.paths_spelling(name)):
        for span, string in _words(module, name):
            text = module.source.text
            before = _PATH_BEFORE.search(text, max(span.start - _LOOK_BACK, 0), span.start)
            after = _PATH_AFTER.match(text, span.end)
            assert before and after
            if use := _as_path(move, module, span, before[0], after[0]):
                yield use
            elif string and re.fullmatch(r"\.+(\w+\.)*", before[0]):
                yield from _as_relative_name(move, module, string, span, before[0])
            elif not before[0] and not after[0] and _may_be_looked_up(module, string, span):
                is_top = project.layout.resolve(module.path, name) == move.old
                if is_top or is_loaded:
                    new = move.dotted(move.new) if is_top else move.new_name
                    yield replacement(module, span, "string", new).doubted("This may be the module's name.")


def _takes_a_full_name(call: ast.Call) -> bool:
    return (
        len(call.args) == 1 and not call.keywords and not isinstance(call.args[0], ast.JoinedStr | ast.BinOp)
    )


def _words(module: Module, name: str) -> Iterator[tuple[Span, ast.Constant | None]]:
    """Where the name is in a string, in settings, in a launcher, or in a template's `load` tag."""
    for string, _ in module.strings_spelling(name):
        yield from ((span, string) for span in module.words_in(string, name))
    text = module.source.text
    regions = [(0, len(text))] if module.path.endswith(SETTINGS_SUFFIXES + LAUNCHER_SUFFIXES) else []
    if module.path.endswith(TEMPLATE_SUFFIXES):
        regions = [tag for tag in template_tags(module) if _LOAD_TAG.match(text, tag.start)]
    for found in (found for region in regions for found in whole_word(name).finditer(text, *region)):
        if not text[text.rfind("\n", 0, found.start()) + 1 : found.start()].lstrip().startswith("#"):
            yield Span(*found.span()), None


def _may_be_looked_up(module: Module, string: ast.Constant | None, span: Span) -> bool:
    if string is None:
        return True
    if module.source.text[max(span.start - len("-m "), 0) : span.start] == "-m ":
        return True
    parent = module.parent(string)
    is_data = isinstance(parent, ast.Subscript | ast.JoinedStr | ast.BinOp) or last_name(parent) == "print"
    return string.value == module.source.text[slice(*span)] and not is_data


def _as_path(move: Relocation, module: Module, span: Span, before: str, after: str) -> Use | None:
    folder, written = posixpath.dirname(move.old), before.removeprefix("./")
    is_there = move.old + after in move.moves or (
        move.is_folder and after in ("", "/") and "/" in before + after
    )
    fits = f"/{folder}/".endswith(f"/{written}") or f"/{written}".endswith(f"/{folder}/".replace("//", "/"))
    if not is_there or not (fits or not written):
        return None
    new_path = move.moves.get(move.old + after, move.new + after)
    reason = "This may be the path of what moves."
    if move.stays_in_place:
        new = new_path.removeprefix(folder).lstrip("/")
        return replacement(module, Span(span.start, span.end + len(after)), "string", new).doubted(
            reason, "rename"
        )
    if written == join(folder, "x")[:-1]:
        whole = Span(span.start - len(written), span.end + len(after))
        return replacement(module, whole, "string", new_path).doubted(reason, "rename")
    return Use(module, span, "string", form="warning").doubted(reason)


def _as_relative_name(
    move: Relocation, module: Module, string: ast.Constant, span: Span, before: str
) -> Iterator[Use]:
    level = len(before) - len(before.lstrip("."))
    if move.project.layout.resolve(module.path, before[level:] + move.old_name, level) != move.old:
        return
    path = move.moves.get(module.path, module.path)
    reason = "This may name the module, relative to its package."
    for up, folder in enumerate(folders_above(path), 1):
        if move.layout.is_package(folder) and move.new.startswith(f"{folder}/".lstrip("/")):
            new = "." * up + move.new.removeprefix(folder).strip("/").replace("/", ".")
            use = replacement(module, Span(span.start - len(before), span.end), "string", new)
            yield use if _is_imported_from_here(module, string) else use.doubted(reason, "rename")
            return
    yield warning(module, string, reason)


def _is_imported_from_here(module: Module, string: ast.Constant) -> bool:
    """As in `import_module(".name", __package__)`."""
    call = module.parent(string)
    if not isinstance(call, ast.Call) or last_name(call) != "import_module":
        return False
    anchors = {last_name(node) for node in (*call.args[1:], *(keyword.value for keyword in call.keywords))}
    is_package = stem_of(module.path) == posixpath.dirname(module.path)
    return "__package__" in anchors or (is_package and "__name__" in anchors)


def _loaders(move: Relocation) -> Iterator[tuple[Module, ast.Call, bool]]:
    """The calls that may import the module by a computed name, each with whether it points at its package."""
    project, package = move.project, posixpath.dirname(move.old)
    words = (
        "import_module",
        "__import__",
        "run_module",
        "run_path",
        "spec_from_file_location",
        *_LISTING_CALLS,
    )
    for module in project.modules(project.paths_containing(words, project.python)):
        for call in (
            call for word in words for call in module.find(ast.Call, word) if last_name(call) == word
        ):
            is_listing = last_name(call) in _LISTING_CALLS
            if module.path in move.moves or (
                not is_listing and (not call.args or string_value(call.args[0]))
            ):
                continue
            parts = [part for argument in (*call.args, *call.keywords) for part in ast.walk(argument)]
            pieces = [piece for part in parts for piece in (string_value(part) or "").split(".") if piece]
            is_here = posixpath.dirname(module.path) == package and any(
                last_name(p).startswith("__") for p in parts
            )
            names_package = posixpath.basename(package) in (*pieces, *map(last_name, parts)) and bool(package)
            is_specific = is_here or names_package or move.old_name in pieces
            if is_specific or not pieces:
                yield module, call, is_specific
