"""What may depend on the own name of a function, a class or a module's variable."""

import ast
import posixpath
import re
from collections.abc import Iterator

from g6.code.meta_programming.semantics.exposure.exposures import Exposure, add_exposures, add_spellings
from g6.code.meta_programming.semantics.exposure.flow import Flow
from g6.code.meta_programming.semantics.exposure.mentions import Mention
from g6.code.meta_programming.semantics.exposure.readers import Readers
from g6.code.meta_programming.semantics.exposure.settings import setting_exposures
from g6.code.meta_programming.semantics.exposure.spellings import Spellings, matches_path
from g6.code.meta_programming.semantics.forms import ANY_CASE, CASES, Forms
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    Function,
    ModuleObject,
    Unknown,
)
from g6.code.meta_programming.semantics.libraries.facts import LibraryFact
from g6.code.meta_programming.semantics.search.dispatch import built_names
from g6.code.meta_programming.semantics.search.strings import loose_strings, template_tags
from g6.code.meta_programming.semantics.search.uses import Findings, Use, doubted_strings
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES, is_test_file
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name

Definition = FunctionNode | ast.ClassDef
_NAME_READ = re.compile(rb"name__")
_NAME_RESPELLED = re.compile(rb"name__(?:[\s)]|#.*)*+\.")  # As in `cls.__name__.lower()`.


def definition_exposures(
    inference: Inference, module: Module, node: Definition, uses: list[Use]
) -> Iterator[Exposure]:
    """`uses` are the definition's certain ones."""
    readers = Readers(inference, "name")
    mentions: list[Mention] = [
        (use.module, use.node)
        for use in uses
        if isinstance(use.node, ast.Name | ast.Attribute) and not use.module.is_quoted(use.node)
    ]
    yield from readers.decorators(module, node)
    # What is handed over of a property is its value, which knows nothing of the name.
    if decorator_names(node).isdisjoint(("property", "cached_property", "setter")):
        yield from readers.handovers(mentions)
    if isinstance(node, ast.ClassDef):
        yield from readers.bases(Class(module, node))


def _call_taking(module: Module, mention: ast.AST) -> ast.Call | None:
    parent = module.parent(mention)
    while isinstance(parent, ast.keyword | ast.List | ast.Tuple | ast.Dict):
        parent = module.parent(parent)
    return parent if isinstance(parent, ast.Call) and parent.func is not mention else None


def add_own_name(inference: Inference, findings: Findings, module: Module, binding: Binding) -> None:
    """For a variable, function or class that is not a member of a class."""
    name, is_global = binding.definitions[0].spelled, binding.scope.kind == "module"
    definitions = [found.node for found in binding.definitions if isinstance(found.node, Definition)]
    certain = findings.certain()
    exposures = [
        found for node in definitions for found in definition_exposures(inference, module, node, certain)
    ]
    loaded = list(_loaded_by_name(inference, module, binding, findings)) if is_global else []
    loaded += setting_exposures(inference, module, name) if is_global and not definitions else ()
    lookups = {lookup for exposure in exposures if exposure.fact for lookup in exposure.fact.name_lookups}
    findings.uses += _looked_up(inference, name, lookups) if lookups else []
    add_exposures(inference, findings, name, [*exposures, *loaded], as_attribute=bool(loaded))
    if not definitions:
        return
    is_class = is_global and isinstance(definitions[0], ast.ClassDef)
    if is_class:
        findings.uses += _methods_named_after(inference, name)
    _add_name_strings(inference, findings, module, definitions[0])


def _add_name_strings(inference: Inference, findings: Findings, home: Module, definition: Definition) -> None:
    """Strings that may meet its `__name__`, which is read where it is used or where subclasses are listed."""
    project, name = inference.project, definition.name
    paths = {use.module.path for use in findings.certain()}
    if isinstance(definition, ast.ClassDef):
        above = inference.classes.ancestry(Class(home, definition)).order[1:]
        listing = project.paths_containing(["__subclasses__"], project.python) if above else []
        paths.update(project.paths_containing([cls.name for cls in above], listing))
    strings = [
        (m, string) for m in project.code_spelling(name) for string in loose_strings(m, name, keys=True)
    ]
    readers = project.modules(
        project.paths_where((_NAME_READ if strings else _NAME_RESPELLED).search, sorted(paths))
    )
    reads = [(reader, read) for reader in readers for read in _reads_of_name(inference, reader, definition)]
    for module, string in strings if reads else ():
        findings.uses += doubted_strings(module, string, name, "This may be its `__name__`.")
    if any(isinstance(reader.parent(read), ast.Attribute) for reader, read in reads):
        spelled = Spellings(inference, name, ANY_CASE).everywhere()
        add_spellings(findings, (use for use in spelled if use.kind == "string"), "A `__name__` is respelled")


def _reads_of_name(inference: Inference, module: Module, definition: Definition) -> Iterator[ast.AST]:
    """The reads of a `__name__` that may be the definition's."""
    for read in Flow(inference, "name").reads_in(module):
        for value in inference.infer(module, read.value) if isinstance(read, ast.Attribute) else ():
            if isinstance(value, ClassObject) and isinstance(definition, ast.ClassDef):
                below = inference.project.classes.names_below(value.cls.name) if not value.exact else ()
                is_ours = value.cls.node is definition or definition.name in below
            else:
                is_ours = isinstance(value, Unknown) or (
                    isinstance(value, Function) and value.node is definition
                )
            if is_ours:
                yield read


def _methods_named_after(inference: Inference, name: str) -> Iterator[Use]:
    """As `visit_Leaf` is after the class `Leaf`, given `getattr(self, "visit_" + type(node).__name__)`."""
    project = inference.project
    for spelling, case in Forms(("same", "lower", "snake")).spellings(name).items():
        method = re.compile(rb"def[\s\\]+(_?[a-z]\w*)%s\b" % re.escape(spelling.encode()))
        among = project.paths_containing([spelling], project.python)
        for path in project.paths_where(method.search, among):
            prefixes = {found.decode() for found in method.findall(project.blobs[path].read())}
            for prefix in sorted(
                p for p in prefixes if _dispatches_on_class_name(inference, p, p + spelling)
            ):
                for module in project.modules([path]):
                    for node in module.nodes_spelling(prefix + spelling):
                        if isinstance(node, FunctionNode | ast.Attribute) and prefix + spelling in (
                            getattr(node, "name", None),
                            getattr(node, "attr", None),
                        ):
                            start, end = module.identifier(node)
                            use = Use(
                                module,
                                Span(start + len(prefix), end),
                                "definition",
                                node,
                                respell=CASES[case],
                            )
                            yield use.doubted(
                                f"`{prefix}{spelling}` may be found by the class's name.", "rename"
                            )


def _dispatches_on_class_name(inference: Inference, prefix: str, method: str) -> bool:
    project = inference.project
    quoted = project.paths_containing([f'"{prefix}', f"'{prefix}"], project.python)
    for module in project.modules(project.paths_containing(["name__"], quoted)):
        for node in built_names(module, prefix, method):
            around = module.class_around(node) or module.function_around(node) or module.source.tree
            if any(getattr(part, "attr", "") in ("__name__", "__qualname__") for part in ast.walk(around)):
                return True
    return False


def _looked_up(inference: Inference, name: str, lookups: set[str]) -> Iterator[Use]:
    """`url_for("home")` and `url_for("site.home")`, when only one function has the name."""
    project = inference.project
    modules = project.modules(project.paths_spelling(name))
    defined = [
        n for m in modules for n in m.nodes_spelling(name) if isinstance(n, FunctionNode) and n.name == name
    ]
    if sum(bool(node.decorator_list) for node in defined) > 1:
        return
    in_template = re.compile(rf"""\b(?:{"|".join(lookups)})\(\s*["'](?:[\w.]*\.)?({re.escape(name)})["']""")
    for module in modules:
        for string, value in module.strings_spelling(name):
            call = module.parent(string)
            if last_name(call) in lookups and getattr(call, "args", [])[:1] == [string]:
                spans = module.words_in(string, name) if value.rpartition(".")[2] == name else []
                yield from (Use(module, span, "string", string, respell=str) for span in spans[-1:])
        for tag in template_tags(module):
            for found in in_template.finditer(module.source.text, *tag):
                yield Use(module, Span(*found.span(1)), "string")


def loading_facts(inference: Inference, path: str) -> Iterator[tuple[LibraryFact, str]]:
    """The libraries in use that find a module by its path, each with the pattern of the globals it reads."""
    for fact in inference.facts.facts:
        for pattern, names in fact.loads.items():
            if matches_path(path, [pattern]) and any(map(inference.imports_library, fact.packages)):
                yield fact, names


def _loaded_by_name(
    inference: Inference, module: Module, binding: Binding, findings: Findings
) -> Iterator[Exposure]:
    name, node = binding.name, binding.definitions[0].node
    if module.host is not module:
        return
    for fact, names in loading_facts(inference, module.path):
        if name in names.split("|"):
            findings.obstacles.append(
                f"{fact.name} loads {module.path}, and looks for `{name}` by that name."
            )
        if re.fullmatch(names, name):
            yield Exposure(
                module, node, f"{fact.name} loads this module", contract="a name that it looks for"
            )
            return
    if name.startswith("_") or is_test_file(module.path) or not is_unused(findings):
        return
    bases = (
        inference.classes.ancestry(Class(module, node)).libraries if isinstance(node, ast.ClassDef) else ()
    )
    facts = [inference.facts.of_base(base) for base in bases]
    if any(fact is None or (fact.uses is None and not fact.contracts) for fact in facts):
        yield Exposure(module, node, f"No code uses `{name}`, but it extends `{bases[0]}`", holds=True)
    elif not getattr(node, "decorator_list", ()) and (loader := _loader_of(inference, module)):
        yield Exposure(module, node, f"No code uses `{name}`, but {loader} loads its module", holds=True)


def is_unused(findings: Findings) -> bool:
    """Whether nothing reads or imports the symbol, so that only code which G6 can't see could use it."""
    return all(
        use.kind == "definition" or isinstance(getattr(use.node, "ctx", None), ast.Store)
        for use in findings.uses
        if use.is_editable
    )


def _loader_of(inference: Inference, home: Module) -> str | None:
    """A file that names the module by a string, or hands it to a library."""
    project, stem = inference.project, stem_of(home.path)
    word = stem.rpartition("/")[2]
    dotted = re.compile(rf"""(?<![\w./])((?:\w+\.)+{re.escape(word)})(?![\w./:])""")
    readers = Readers(inference, "fields")
    package, name = (re.escape(part.rpartition("/")[2]) for part in posixpath.split(stem))
    as_argument = rf"""\((?:\s|#.*)*+["']?{name}["']?(?:\s|#.*)*+[,)]"""
    is_near = re.compile(rf"{package}\.{name}(?![\w.]| import)|{as_argument}".encode())
    for module in project.modules(
        project.paths_where(is_near.search, project.paths_spelling(word) if word else ())
    ):
        texts = [v for s, v in module.strings_spelling(word) if last_name(module.parent(s)) != "getLogger"]
        is_text = not project.is_python(module.path) and not module.path.endswith(PROSE_SUFFIXES)
        names = (
            dotted.findall(module.source.text)
            if is_text
            else [text for text in texts if dotted.fullmatch(text)]
        )
        if any(project.layout.resolve(module.path, found) == stem for found in names):
            return module.path
        nodes = (
            n for n in module.nodes_spelling(word) if isinstance(n, ast.Name | ast.Attribute | ast.Constant)
        )
        passed = (node for node in nodes if word in (last_name(node), getattr(node, "value", None)))
        mentions = [
            (module, node)
            for node in passed
            if _call_taking(module, node)
            and (
                project.layout.resolve(module.path, word) == stem
                if isinstance(node, ast.Constant)
                else ModuleObject(stem) in inference.infer(module, node)
            )
        ]
        if any(readers.handovers(mentions)):
            return module.path
    return None
