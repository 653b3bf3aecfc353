"""Code outside the project that may call a method or read an attribute by its name."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.semantics.doubts import Cause
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class, Function, Instance, Outside
from g6.code.meta_programming.semantics.search.family import Family, is_protocol
from g6.code.meta_programming.semantics.search.receivers import REFLECTIVE_CALLS
from g6.code.meta_programming.semantics.search.uses import Findings, Use, place, warning
from g6.code.meta_programming.syntax.standard import is_standard, standard_object
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name

# The standard library asks for these of any object that it is given, whatever its class.
_DUCK_TYPED = frozenset(
    {"read", "read1", "readinto", "readline", "readlines", "readable", "write", "writelines", "writable"}
    | {"flush", "close", "closed", "aclose", "seek", "seekable", "tell", "truncate", "fileno", "isatty"}
    | {
        "encoding",
        "buffer",
        "keys",
        "items",
        "get",
        "put",
        "put_nowait",
        "send",
        "throw",
        "acquire",
        "release",
    }
    | {"filter", "find_spec", "create_module", "exec_module", "get_source", "_fields", "_asdict"}
)
_LOOKING_ONLY = frozenset(
    {"isinstance", "cast", "repr", "str", "len", "id", "type", "bool", "list", "iter", "next", "super"}
)
_COMMON_TYPES = (str, bytes, list, dict, set, int, float, BaseException)


def may_be_a_library_attribute(inference: Inference, module: Module, name: str) -> bool:
    """Whether an unknown object in this file may be a library's, with an attribute of the same name."""
    if name in _DUCK_TYPED or any(hasattr(kind, name) for kind in _COMMON_TYPES):
        return True
    for dotted in _outside_imports(inference, module):
        if not is_standard(dotted) and not dotted.startswith(("pytest", "typing_extensions")):
            return True
        members = getattr(standard_object(dotted), "__dict__", {})
        if name in members or any(
            isinstance(each, type) and hasattr(each, name) for each in members.values()
        ):
            return True
    return False


def _outside_imports(inference: Inference, module: Module) -> Iterator[str]:
    for node in module.nodes_spelling("import"):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = [node.module]
        yield from (name for name in names if inference.project.layout.resolve(module.path, name) is None)


def add_outside_callers(inference: Inference, findings: Findings, family: Family) -> None:
    name = family.name
    if name.startswith("__") and name.endswith("__"):
        findings.obstacles.append(f"Python itself, or a library, looks for `{name}` by that name.")
        return
    for heir in family.heirs():
        ancestry = family.ancestry(heir)
        claims = {base: family.libraries.claim(base, family.key) for base in ancestry.outside}
        unread = [*ancestry.unresolved, *(base for base, claim in claims.items() if claim == "unreadable")]
        overridden = [base for base, claim in claims.items() if claim == "defines"]
        if overridden or (unread and _says_it_overrides(family, heir)):
            findings.obstacles.append(
                f"`{heir.name}.{name}` ({place(heir.module, heir.node)}) overrides the `{name}` of "
                f"`{(overridden or unread)[0]}`, a class outside the project."
            )
        callers = [base for base, claim in claims.items() if claim == "may_call"]
        if callers:
            findings.uses.append(
                _at_class(heir, f"The base class `{callers[0]}` may look for `{name}` by name.")
            )
        elif unread and family.key == name and not family.declaration(heir):
            doubt = f"The base class `{unread[0]}` can't be read here, and may define or call `{name}`."
            findings.uses.append(_at_class(heir, doubt))
        elif name == "keys" and inference.classes.binds(heir, "__getitem__"):
            findings.uses.append(_at_class(heir, "`dict(x)` and `**x` call `keys` on such a class."))
        elif heir.name in ("Meta", "Config") and heir.module.class_around(heir.node):
            findings.uses.append(_at_class(heir, f"A library may read `{heir.name}.{name}` by name."))
    if name in _DUCK_TYPED:
        findings.uses += _handed_outside(inference, family)
    for protocol in filter(is_protocol, family.sorted_members()):
        users = inference.project.modules_naming({protocol.name})
        if any(may_be_a_library_attribute(inference, module, name) for module in users):
            doubt = (
                f"A library's object or module may be given as a `{protocol.name}`, and keeps its `{name}`."
            )
            findings.uses.append(_at_class(protocol, doubt, "contract"))


def _at_class(cls: Class, doubt: str, cause: Cause = "by_name") -> Use:
    use = Use(cls.module, cls.module.identifier(cls.node), "outside_class", cls.node, "warning")
    return use.doubted(doubt, cause=cause)


def _says_it_overrides(family: Family, cls: Class) -> bool:
    """Whether the class's own text shows a definition above it, which the project does not have."""
    binding = cls.scope.bindings.get(family.key)
    if binding is None or not family.members.isdisjoint(family.ancestry(cls).order[1:]):
        return False
    for function in (found.node for found in binding.definitions if isinstance(found.node, FunctionNode)):
        attributes = (node for node in ast.walk(function) if isinstance(node, ast.Attribute))
        calls_up = any(node.attr == family.name and last_name(node.value) == "super" for node in attributes)
        if calls_up or "override" in decorator_names(function):
            return True
    return False


def _handed_outside(inference: Inference, family: Family) -> Iterator[Use]:
    names = {below for member in family.members for below in family.subclasses.names_below(member.name)}
    for module in inference.project.modules_naming(names):
        for node in ast.walk(module.source.tree):
            for given in _given_outside(inference, module, node):
                values = inference.infer(module, given)
                if any(isinstance(value, Instance) and family.judge(value) == "ours" for value in values):
                    doubt = (
                        f"The object is handed to code outside the project, which may use `{family.name}`."
                    )
                    yield warning(module, given, doubt, "outside_class")


def _given_outside(inference: Inference, module: Module, node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call(func=ast.Name(id="print"), keywords=keywords):
            return [keyword.value for keyword in keywords if keyword.arg == "file"]
        case ast.Call(func=callee, args=arguments, keywords=keywords) if arguments or keywords:
            if last_name(callee) in _LOOKING_ONLY | REFLECTIVE_CALLS or last_name(callee).startswith(
                "assert"
            ):
                return []
            callees = inference.infer(module, callee)
            if any(isinstance(value, Outside) for value in callees) and not any(
                isinstance(v, Function) for v in callees
            ):
                return [*arguments, *(keyword.value for keyword in keywords)]
        case ast.Assign(targets=[ast.Attribute(value=owner)], value=value):
            if any(isinstance(found, Outside) for found in inference.infer(module, owner)):
                return [value]
        case ast.keyword(arg=None, value=value):
            return [value]
    return []
