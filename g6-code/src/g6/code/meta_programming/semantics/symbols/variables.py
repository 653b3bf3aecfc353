"""The uses of a variable, function, class or import: a local one, or a global with its importers."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from g6.code.meta_programming.semantics.collection import is_collected
from g6.code.meta_programming.semantics.exports import all_entries, imported_modules
from g6.code.meta_programming.semantics.exposure.definitions import add_own_name
from g6.code.meta_programming.semantics.fixtures import is_fixture
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.search import expectations, strings
from g6.code.meta_programming.semantics.search.bindings import add_binding, imported_name_use
from g6.code.meta_programming.semantics.search.dispatch import computed_name_warnings
from g6.code.meta_programming.semantics.search.holders import Holders, keeps_its_name
from g6.code.meta_programming.semantics.search.importer_clashes import clash_in_importers
from g6.code.meta_programming.semantics.search.receivers import attribute_uses, computed_lookups
from g6.code.meta_programming.semantics.search.uses import (
    Findings,
    Use,
    doubted_strings,
    occurrence_use,
    place,
    string_uses,
)
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.workspace.files import is_test_file
from g6.code.meta_programming.workspace.modules import (
    FunctionNode,
    Module,
    last_name,
    string_value,
)

_LAZY = "A module's `__getattr__` may supply the symbol under this name."
_SET_UP = re.compile(r"(setup|teardown)_(module|function|class|method)|(setUp|tearDown)Module")
_ROLE_WORDS = {"function": "function", "class": "class", "import": "import", "type_alias": "type alias"}


def find_local(inference: Inference, module: Module, binding: Binding) -> Findings:
    first = binding.definitions[0]
    what = _ROLE_WORDS.get(first.role, "variable")
    findings = Findings(
        f"{what} `{first.spelled}` in `{binding.scope.qualified_name}` ({place(module, first.node)})"
    )
    add_binding(findings, module, binding)
    _add_runtime_names(inference, findings, module, binding)
    return findings


def find_global(inference: Inference, home: Module, name: str) -> Findings:
    holders = Holders(inference, home, name)
    findings = _find_held(inference, holders, home)
    mirrors = [
        use.module for use in findings.uses if _is_mirrored(use, name) and not holders.holds(use.module)
    ]
    # Only code that looks through a module's names can need the two to match.
    for module in dict.fromkeys(mirrors) if mirrors and holders.are_passed_around else ():
        findings.extend(_find_held(inference, Holders(inference, module, name), module))
    return findings


def _is_mirrored(use: Use, name: str) -> bool:
    """Whether the use is the value in another module's `name = wrap(module.name)`."""
    if use.doubt or not isinstance(use.node, ast.Attribute):
        return False
    match use.module.statement_of(use.node):
        case ast.Assign(targets=[ast.Name(id=target)]) as statement:
            return target == name and use.module.parent(statement) is use.module.source.tree
    return False


def _find_held(inference: Inference, holders: Holders, home: Module) -> Findings:
    name = holders.name
    first = home.scopes.module.bindings[name].definitions[0]
    findings = Findings(f"{_ROLE_WORDS.get(first.role, 'variable')} `{name}` ({place(home, first.node)})")
    for module in inference.project.code_spelling(name):
        _add_names(findings, holders, module)
        findings.uses += attribute_uses(inference, module, name, name, holders.judge)
        findings.uses += _string_uses(holders, module)
        findings.uses += _lazy_import_uses(holders, module)
    findings.uses += strings.dotted_string_uses(inference, name, holders.judge)
    findings.uses += computed_name_warnings(
        inference, name, lambda owner: holders.judge(owner) != "other", holders.holds
    )
    for module in sorted(holders.homes, key=lambda module: module.path):
        if binding := module.global_named(name):
            _add_runtime_names(inference, findings, module, binding)
    findings.clash_finders.append(partial(clash_in_importers, holders))
    return findings


def _add_names(findings: Findings, holders: Holders, module: Module) -> None:
    name, project = holders.name, holders.project
    found = module.scopes_for(name).named(name)
    for binding in dict.fromkeys(use.binding for use in found if use.binding):
        imports = [use for use in binding.definitions if holders.is_imported(module, use)]
        if binding.scope.kind == "class":
            # The class's attribute is another symbol, and keeps its name.
            findings.uses += [
                Use(module, module.extent(use.node), "import", use.node, "import_as_old") for use in imports
            ]
        elif imports or (binding.scope.kind == "module" and holders.holds(module)):
            add_binding(findings, module, binding, imports)
    unbound = [use for use in found if use.binding is None]
    if unbound and not module.global_named(name) and holders.holds(module):
        findings.uses += [occurrence_use(module, use) for use in unbound]
    for statement in module.find(ast.ImportFrom, name):
        for alias in (alias for alias in statement.names if alias.name == name):
            stems = project.layout.candidates(module.path, statement.module, statement.level)
            if len(stems) > 1 and any(holders.holds(m) for stem in stems for m in project.modules_of(stem)):
                findings.obstacles.append(
                    f"The import at {place(module, statement)} may mean {' or '.join(stems)}; "
                    "give the root of just one of them."
                )
            elif alias.asname not in (None, name) and holders.is_source(module, statement):
                findings.uses.append(imported_name_use(module, alias))


def _string_uses(holders: Holders, module: Module) -> Iterator[Use]:
    name = holders.name
    if not any(module.strings_spelling(name)):
        return
    holds = holders.holds(module)
    exported = set(all_entries(module))
    loose = list(strings.loose_strings(module, name))
    if holds or holders.may_supply_lazily(module):
        for entry in exported:
            if name in str(entry.value).split():
                uses = string_uses(module, entry, name, "export")
                yield from uses if holds else (use.doubted(_LAZY) for use in uses)
    for string in (string for string in loose if string not in exported):
        if holds and _is_own_name(module, string, name):
            yield from string_uses(module, string, name)
        elif _may_be_looked_up(holders, module, string):
            yield from doubted_strings(
                module, string, name, "A module's names may be looked up by this string."
            )
    yield from strings.embedded_name_uses(module, name, holds)


def _lazy_import_uses(holders: Holders, module: Module) -> Iterator[Use]:
    for statement in module.find(ast.ImportFrom, holders.name):
        sources = imported_modules(holders.project, module, statement)
        if holders.is_source(module, statement) or not any(map(holders.may_supply_lazily, sources)):
            continue
        for alias in (alias for alias in statement.names if alias.name == holders.name):
            found = module.scopes_for(holders.name).occurrence_of(alias)
            lazy = Findings("", [imported_name_use(module, alias)])
            if found and found.binding and keeps_its_name(found):
                add_binding(lazy, module, found.binding, [found])
            yield from (use.doubted(_LAZY) for use in lazy.uses)


def _is_own_name(module: Module, string: ast.Constant, name: str) -> bool:
    """As in `T = TypeVar("T")` and `globals()["name"]`."""
    match module.parent(string):
        case ast.Call(args=[first, *_]) as call if first is string:
            if isinstance(call.func, ast.Attribute) and last_name(call.func.value) == "globals":
                return True
            statement = module.parent(call)
            is_assigned = isinstance(statement, ast.Assign) and last_name(statement.targets[0]) == name
            return is_assigned and last_name(call) in _SELF_NAMING
        case ast.Subscript(value=namespace) | ast.Compare(comparators=[namespace]):
            return isinstance(namespace, ast.Call) and last_name(namespace) == "globals"
    return False


_SELF_NAMING = frozenset(
    {
        "TypeVar",
        "ParamSpec",
        "TypeVarTuple",
        "NewType",
        "NamedTuple",
        "namedtuple",
        "TypedDict",
        "Enum",
        "IntEnum",
    }
    | {"TypeAliasType", "make_dataclass"}
)


def _may_be_looked_up(holders: Holders, module: Module, string: ast.Constant) -> bool:
    if holders.may_supply_lazily(module):
        return True
    readers = [*holders.homes, *([module] if holders.holds(module) else [])]
    if any(_reads_any_global(reader) for reader in readers):
        return True
    if module in holders.homes and _is_list_of_globals(module, string):
        return True
    return (any(computed_lookups(module)) and holders.are_passed_around) or holders.are_looked_into


def _reads_any_global(module: Module) -> bool:
    """A name that is spelled out, or built from a template, is followed on its own."""
    for call in module.find(ast.Call, "globals"):
        index = getattr(module.parent(call), "slice", None)
        if last_name(call) == "globals" and not isinstance(index, ast.Constant | ast.JoinedStr | ast.BinOp):
            return True
    return any(
        last_name(node) == "modules" and last_name(node.slice) == "__name__"
        for node in module.find(ast.Subscript, "__name__")
    )


def _is_list_of_globals(module: Module, string: ast.Constant) -> bool:
    table = module.parent(string)
    if not isinstance(table, ast.List | ast.Tuple | ast.Set) or module.function_around(table):
        return False
    names = module.scopes.module.bindings
    return len(table.elts) > 1 and all(string_value(item) in names for item in table.elts)


def _add_runtime_names(inference: Inference, findings: Findings, module: Module, binding: Binding) -> None:
    add_own_name(inference, findings, module, binding)
    definitions = [
        use.node for use in binding.definitions if isinstance(use.node, FunctionNode | ast.ClassDef)
    ]
    for node in definitions:
        add_fixed_names(inference, findings, module, node)
    if not definitions:
        return
    name, is_global = definitions[0].name, binding.scope.kind == "module"
    certain = findings.certain()
    anywhere = is_global and isinstance(definitions[0], ast.ClassDef)
    for other in inference.project.code_spelling(name) if is_global else [module]:
        findings.uses += expectations.expectation_uses(
            inference.project, other, name, None if anywhere else certain
        )
        if anywhere or any(use.module is other for use in certain):
            findings.uses += expectations.doctest_output_uses(other, name)


def add_fixed_names(
    inference: Inference, findings: Findings, module: Module, node: FunctionNode | ast.ClassDef
) -> None:
    """The names that a test runner, or Python's mangling, needs a definition to keep."""
    is_hook = node.name.startswith("pytest_") or (_SET_UP.fullmatch(node.name) and is_test_file(module.path))
    if isinstance(node, FunctionNode) and is_hook:
        findings.obstacles.append(f"The test runner calls `{node.name}` ({place(module, node)}) by its name.")
    collects = partial(is_collected, inference.project, module, node)
    if not is_fixture(node) and not getattr(node, "bases", None) and collects(node.name):
        reason = f"The test runner collects `{node.name}` only while its name starts with what it does now."
        findings.clash_finders.append(lambda new: None if collects(new) else reason)
    if isinstance(node, ast.ClassDef):
        findings.clash_finders.append(lambda _: _spelled_out_private_name(inference, node.name))


def _spelled_out_private_name(inference: Inference, class_name: str) -> str | None:
    prefix = f"_{class_name.lstrip('_')}__"
    spelled_out = re.compile(rf"{re.escape(prefix)}(?<!\w{re.escape(prefix)})\w".encode())
    project = inference.project
    paths = project.paths_where(spelled_out.search, project.paths_containing([prefix], project.python))
    return (
        f"{paths[0]} spells out a private name `{prefix}...`, which holds the class's name."
        if paths
        else None
    )
