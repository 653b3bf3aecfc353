"""The uses of a parameter: in its function, in those that share its calls, and as a keyword."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.semantics.exposure.parameters import add_parameter_exposures
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class, Function, Value
from g6.code.meta_programming.semantics.search import expectations
from g6.code.meta_programming.semantics.search.bindings import add_binding
from g6.code.meta_programming.semantics.search.callees import Callees, keyword_parameter
from g6.code.meta_programming.semantics.search.family import Family
from g6.code.meta_programming.semantics.search.installed import Installed
from g6.code.meta_programming.semantics.search.receivers import named_owner, patches_of
from g6.code.meta_programming.semantics.search.subclasses import Subclasses
from g6.code.meta_programming.semantics.search.uses import (
    Findings,
    Use,
    place,
    warning,
)
from g6.code.meta_programming.semantics.symbols.keywords import KeywordSearch, is_wrapped
from g6.code.meta_programming.syntax.scopes import Binding, mangle
from g6.code.meta_programming.syntax.scopes.walk import parameters
from g6.code.meta_programming.workspace.modules import (
    FunctionNode,
    Module,
    last_name,
    string_value,
)

_CONSTRUCTORS = ("__init__", "__new__")


def find_parameter(inference: Inference, module: Module, binding: Binding) -> Findings:
    node, first = binding.scope.node, binding.definitions[0]
    assert isinstance(node, FunctionNode | ast.Lambda)
    findings = Findings(
        f"parameter `{first.spelled}` of `{binding.scope.qualified_name}` ({place(module, first.node)})"
    )
    name, start = first.spelled, Function(module, node)
    if keyword_parameter(node, name) is None or _is_receiver(start, name):
        for function in _same_definitions(inference, start):
            _add_body(findings, function, name)
        return findings
    signatures = _Signatures(inference, start, name)
    functions = sorted(signatures.functions, key=lambda found: (found.module.path, found.node.lineno))
    for function in functions:
        _add_body(findings, function, name)
    wrapped = any(is_wrapped(function.node) for function in signatures.functions)
    called_as = {word for function in signatures.functions for word in signatures.called_as(function)}
    is_indirect = wrapped or "__call__" in called_as
    keywords = KeywordSearch(signatures.callees, called_as, signatures.subclasses, is_indirect)
    keywords.add_to(findings)
    add_parameter_exposures(inference, findings, name, functions, keywords.forwarders(), keywords.exposures())
    findings.uses += signatures.outside_warnings()
    certain = [use for use in findings.uses if not use.doubt and use.kind == "keyword"]
    for other in inference.project.code_spelling(name):
        expected = expectations.expectation_uses(inference.project, other, name, certain)
        findings.uses += [use for use in expected if _is_in_message(use)]
    return findings


def _is_in_message(use: Use) -> bool:
    """As in Python's own "got multiple values for argument 'name'"."""
    return "argument" in (string_value(use.node) or "")


def _is_receiver(function: Function, name: str) -> bool:
    return (
        name in ("self", "cls")
        and _owner(function) is not None
        and parameters(function.node.args)[0].arg == name
    )


def _add_body(findings: Findings, function: Function, name: str) -> None:
    module, node = function.module, function.node
    parameter = next((arg for arg in parameters(node.args) if arg.arg == name), None)
    found = module.scopes.occurrence_of(parameter) if parameter else None
    if found and found.binding:
        add_binding(findings, module, found.binding)


def _owner(function: Function) -> Class | None:
    found = function.module.scopes.occurrence_of(function.node)
    holder = found.scope.node if found else None
    return Class(function.module, holder) if isinstance(holder, ast.ClassDef) else None


def _same_definitions(inference: Inference, function: Function) -> Iterator[Function]:
    """A function with its overloads, its stubs and its alternatives in other branches."""
    module, node = function.module, function.node
    yield function
    if isinstance(node, ast.Lambda) or node.name == "_":
        return
    project, wanted = inference.project, module.scopes.scope_of(node).qualified_name
    for twin in project.modules(project.layout.twins(module.path)) if module.host is module else [module]:
        for other in twin.nodes_spelling(node.name):
            if isinstance(other, FunctionNode) and other is not node:
                is_repeated = (
                    twin is module
                    and module.function_around(node)
                    and _is_plain_redefinition(module, node, other)
                )
                if twin.scopes.scope_of(other).qualified_name == wanted and not is_repeated:
                    yield Function(twin, other)


def _is_plain_redefinition(module: Module, one: FunctionNode, other: FunctionNode) -> bool:
    """Two local functions of one name, one after the other, as tests often have."""
    is_overload = "overload" in map(last_name, [*one.decorator_list, *other.decorator_list])
    return module.parent(one) is module.parent(other) and not is_overload


class _Signatures:
    """The functions that must keep the same keyword, since one call may reach any of them."""

    def __init__(self, inference: Inference, start: Function, name: str) -> None:
        self.inference = inference
        self.name = name
        self.modules = inference.project.code_spelling(name)
        self.subclasses = Subclasses(inference)
        self.callees = Callees(inference, name, self._is_ours)
        self.functions: set[Function] = set()
        self._families: list[Family] = []
        self._add(start)
        while joined := list(self._sharing_a_call()):
            for function in joined:
                self._add(function)

    def called_as(self, function: Function) -> set[str]:
        if isinstance(function.node, ast.Lambda):
            return set()
        owner = _owner(function)
        if owner and function.node.name in _CONSTRUCTORS:
            return self.subclasses.names_below(owner.name)
        return {function.node.name}

    def outside_warnings(self) -> Iterator[Use]:
        """A library that calls an override may pass an optional parameter by keyword."""
        for family in self._families:
            bases = [base for heir in family.heirs() for base in family.ancestry(heir).outside]
            callers = [
                base for base in bases if family.libraries.may_pass_keyword(base, family.key, self.name)
            ]
            for function in self.functions if callers else ():
                parameter = keyword_parameter(function.node, self.name)
                if parameter and _is_optional(function.node.args, parameter):
                    doubt = (
                        f"This overrides a method of `{callers[0]}`, which may pass `{self.name}` by keyword."
                    )
                    yield warning(function.module, function.node.args.args[0], doubt, "outside_class")
        for function in self.functions:
            owner = _owner(function) if getattr(function.node, "name", "") in _CONSTRUCTORS else None
            for base in self.inference.classes.ancestry(owner).libraries if owner else ():
                if Installed(self.inference).makes_own_instances(base, self.name):
                    doubt = (
                        f"`{base}` makes instances of its subclasses, and may pass `{self.name}` by keyword."
                    )
                    yield warning(function.module, function.node.args.args[0], doubt, "outside_class")

    def _is_ours(self, taker: Value) -> bool:
        if not isinstance(taker, Function):
            return False
        if Function(taker.module, taker.node) in self.functions:
            return True
        # A base method that lacks the parameter, or takes `**kwargs`, stands for its overrides.
        owner = _owner(taker)
        return not keyword_parameter(taker.node, self.name) and any(
            owner in family.members and getattr(taker.node, "name", "") == family.name
            for family in self._families
        )

    def _add(self, function: Function) -> None:
        if function in self.functions or not keyword_parameter(function.node, self.name):
            return
        self.functions.add(function)
        for other in [
            *_same_definitions(self.inference, function),
            *self._overrides(function),
            *self._replacements(function),
        ]:
            self._add(other)

    def _overrides(self, function: Function) -> Iterator[Function]:
        owner = _owner(function)
        if owner is None or isinstance(function.node, ast.Lambda):
            return
        method = function.node.name
        key = mangle(method, owner.name)
        if method in _CONSTRUCTORS:
            holders = [
                (cls, name) for cls in self.inference.classes.ancestry(owner).order for name in _CONSTRUCTORS
            ]
            holders = [(cls, name) for cls, name in holders if name != method]
        elif any(owner in family.members and family.key == key for family in self._families):
            return
        else:
            modules = [module for module in self.modules if method in module.source.text]
            self._families.append(Family(self.inference, owner, method, key, modules, self.subclasses))
            holders = [(cls, key) for cls in self._families[-1].members]
        for cls, name in holders:
            yield from _methods(cls, name)

    def _replacements(self, function: Function) -> Iterator[Function]:
        """Functions that are put in its place, as by `mailer.send = fake` or `setattr`."""
        name, infer = getattr(function.node, "name", "__lambda__"), self.inference.infer
        for module in self.modules if not name.endswith("__") else ():
            for owner, assigned in _assignments_to(module, name):
                replaced = self.inference.attribute(infer(module, owner), name)
                if any(isinstance(value, Function) and value.node is function.node for value in replaced):
                    yield from (
                        Function(v.module, v.node) for v in infer(module, assigned) if isinstance(v, Function)
                    )
            for call in patches_of(module, name):
                if call.args and isinstance(call.args[0], ast.Constant | ast.JoinedStr):
                    given = (*call.args[1:], *(keyword.value for keyword in call.keywords))
                    fakes = (value for node in given for value in infer(module, node))
                    yield from (Function(v.module, v.node) for v in fakes if isinstance(v, Function))

    def _sharing_a_call(self) -> Iterator[Function]:
        for module in self.modules:
            for keyword in module.find(ast.keyword, self.name):
                call = module.parent(keyword)
                if keyword.arg != self.name or not isinstance(call, ast.Call):
                    continue
                takers = self.callees.takers(module, call)
                if any(map(self._is_ours, takers)):
                    others = (
                        taker for taker in takers if isinstance(taker, Function) and not self._is_ours(taker)
                    )
                    yield from (other for other in others if keyword_parameter(other.node, self.name))


def _assignments_to(module: Module, name: str) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each object whose attribute of that name is set, with a value that it may be set to."""
    for node in module.nodes_spelling(name):
        match node:
            case ast.Assign(targets=[ast.Attribute(value=owner, attr=attribute)]) if attribute == name:
                yield owner, node.value
            case ast.Call(args=[_, ast.Constant() as string, *rest]) if string.value == name:
                if patched := named_owner(module, string):
                    yield from ((patched, value) for value in (*rest, *(k.value for k in node.keywords)))


def _methods(cls: Class, key: str) -> Iterator[Function]:
    binding = cls.scope.bindings.get(key)
    for found in binding.definitions if binding else ():
        if isinstance(found.node, FunctionNode):
            yield Function(cls.module, found.node)
        elif isinstance(value := getattr(cls.module.parent(found.node), "value", None), ast.Lambda):
            yield Function(cls.module, value)


def _is_optional(arguments: ast.arguments, parameter: ast.arg) -> bool:
    defaulted = arguments.args[len(arguments.args) - len(arguments.defaults) :] if arguments.defaults else []
    return parameter in defaulted or parameter in arguments.kwonlyargs
