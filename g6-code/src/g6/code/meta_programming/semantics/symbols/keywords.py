"""The keyword arguments that go with a parameter or a field, whether written out or passed by `**`."""

import ast
from collections.abc import Iterator
from functools import cached_property

from g6.code.meta_programming.semantics.exposure.exposures import Exposure, add_spellings
from g6.code.meta_programming.semantics.exposure.parameters import unpacked_data
from g6.code.meta_programming.semantics.exposure.spellings import Spellings
from g6.code.meta_programming.semantics.forms import EXACT
from g6.code.meta_programming.semantics.inference.calls import TRANSPARENT_DECORATORS
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    Function,
    Unknown,
    Value,
)
from g6.code.meta_programming.semantics.search.callees import Callees, keyword_parameter
from g6.code.meta_programming.semantics.search.grouping import group_of
from g6.code.meta_programming.semantics.search.receivers import patches_of
from g6.code.meta_programming.semantics.search.subclasses import Subclasses
from g6.code.meta_programming.semantics.search.unpacking import MAY_BE_UNPACKED, find_unpackings, own_keys
from g6.code.meta_programming.semantics.search.uses import (
    Findings,
    Use,
    doubted_strings,
    identifier_use,
    place,
)
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name

_DICT_BUILDERS = frozenset({"dict", "update", "OrderedDict"})
_KEY_METHODS = frozenset({"setdefault", "get", "pop"})
_RECORDED_CALLS = frozenset({"kwargs", "call_args", "call_args_list", "mock_calls", "await_args"})
_NOT_PASSING_ON = frozenset(
    {"isinstance", "issubclass", "super", "raises", "cast", "partial", "partialmethod"}
)


class KeywordSearch:
    """`called_as` holds the names by which the symbol's function or class is called."""

    def __init__(
        self, callees: Callees, called_as: set[str], subclasses: Subclasses, is_wrapped: bool
    ) -> None:
        self.callees = callees
        self.inference = callees.inference
        self.project = callees.inference.project
        self.name = callees.name
        self.is_wrapped = is_wrapped
        self.unpackings, self.called_as = find_unpackings(callees, subclasses, called_as)

    def add_to(self, findings: Findings) -> None:
        opaque = False
        for unpacking in self.unpackings:
            module, keyword = unpacking.module, unpacking.keyword
            findings.remarks.append(Use(module, module.extent(keyword), "kwargs_call", keyword, "warning"))
            keys = own_keys(self.callees, module, keyword.value)
            findings.uses += keys or []
            opaque = opaque or keys is None
        for module in self.project.code_spelling(self.name):
            for keyword in module.find(ast.keyword, self.name):
                if keyword.arg == self.name:
                    findings.uses += self._keyword_uses(module, keyword, opaque)
            findings.uses += self._key_uses(module, opaque)
        if opaque:
            keys_in_data = Spellings(self.inference, self.name, EXACT, in_data=True).keys_in_data()
            add_spellings(findings, keys_in_data, "Keys reach the call by `**`")
        findings.clash_finders.append(self.clash)

    def exposures(self) -> list[Exposure]:
        return [
            found
            for each in self.unpackings
            for found in unpacked_data(self.inference, each.module, each.keyword, self.name)
        ]

    def forwarders(self) -> list[Function]:
        return [Function(each.module, node) for each in self.unpackings if (node := each.forwarder())]

    def _keyword_uses(self, module: Module, keyword: ast.keyword, opaque: bool) -> Iterator[Use]:
        call, use = module.parent(keyword), identifier_use(module, keyword, "keyword")
        if isinstance(call, ast.ClassDef) and any(
            map(self.callees.is_ours, self.callees.class_takers(Class(module, call)))
        ):
            yield use
        if not isinstance(call, ast.Call):
            return
        takers = self.callees.takers(module, call)
        written = ast.unparse(call.func)[:60]
        if self.callees.verdict(module, call) == "ours":
            yield use
        elif any(map(self.callees.is_ours, takers)):
            yield self._of_unknown_callee(
                use, call, f"`{written}` may pass it to this function or to another."
            )
        elif takers and all(isinstance(t, Function) and keyword_parameter(t.node, self.name) for t in takers):
            return
        elif self._is_handed_over(module, call):
            yield use.doubted(f"`{written}` is given the function, and may pass this on to it.", "rename")
        elif last_name(call) in _DICT_BUILDERS and opaque:
            yield use.doubted(MAY_BE_UNPACKED)
        elif self._checks_a_call(module, call):
            yield use.doubted("This may check a call of the function.", "rename")
        elif Unknown() in takers and (
            last_name(call) in self.called_as or self._may_be_aliased(module, call)
        ):
            yield self._of_unknown_callee(use, call, f"G6 can't tell what `{written}` is.")
        elif opaque and any(isinstance(taker, Function) and taker.node.args.kwarg for taker in takers):
            yield use.doubted(f"`{written}` keeps its keywords, and may unpack them into the call.")

    def _checks_a_call(self, module: Module, call: ast.Call) -> bool:
        """As `mock.assert_called_with(...)` and `call(...)` do, where the function is named or mocked."""
        if not last_name(call).startswith("assert_") and last_name(call) != "call":
            return False
        return any(word in ast.unparse(call.func) for word in self.called_as) or self._is_mocked_in(module)

    def _is_mocked_in(self, module: Module) -> bool:
        return any(True for word in self.called_as for _ in patches_of(module, word))

    def _of_unknown_callee(self, use: Use, call: ast.Call, reason: str) -> Use:
        return use.doubted(
            reason, cause="unknown_object", group=group_of(self.project, use.module, call.func)
        )

    def _is_handed_over(self, module: Module, call: ast.Call) -> bool:
        """As in `executor.submit(function, name=1)`."""
        if isinstance(call.func, ast.Attribute) and call.func.attr == "__new__":
            return False
        arguments = (*call.args, *(keyword.value for keyword in call.keywords))
        named = (argument for argument in arguments if isinstance(argument, ast.Name | ast.Attribute))
        return any(
            self._is_our_callable(value) for node in named for value in self.inference.infer(module, node)
        )

    def _is_our_callable(self, value: Value) -> bool:
        return isinstance(value, Function | ClassObject) and any(
            map(self.callees.is_ours, self.callees.takers_of(value))
        )

    def _may_be_aliased(self, module: Module, call: ast.Call) -> bool:
        """Whether an unknown callee of another name could still be the function."""
        is_forwarder = any(isinstance(value, Function) for value in self.inference.infer(module, call.func))
        is_method = isinstance(call.func, ast.Attribute) and self._is_defined_as_function(call.func.attr)
        if is_method and not is_forwarder:
            return False
        if isinstance(call.func, ast.Name) and module.host is not module:
            return False  # Pages of examples leave out their imports.
        return self.is_wrapped or self._is_passed_around

    def _is_defined_as_function(self, name: str) -> bool:
        return any(
            node.name == name
            for module in self.project.code_spelling(self.name)
            for node in module.nodes_spelling(name)
            if isinstance(node, FunctionNode)
        )

    @cached_property
    def _is_passed_around(self) -> bool:
        for module in self.project.modules_naming(self.called_as):
            words = [word for word in self.called_as if word in module.source.text]
            for node in (node for word in words for node in module.nodes_spelling(word)):
                if isinstance(node, ast.Name | ast.Attribute) and self._is_passed_on(module, node):
                    return True
        return False

    def _is_passed_on(self, module: Module, node: ast.Name | ast.Attribute) -> bool:
        if last_name(node) not in self.called_as or not _is_used_as_value(module, node):
            return False
        values = self.inference.infer(module, node)
        is_unknown = isinstance(node, ast.Attribute) and Unknown() in values
        return is_unknown or any(map(self._is_our_callable, values))

    def _key_uses(self, module: Module, opaque: bool) -> Iterator[Use]:
        for string, value in module.strings_spelling(self.name):
            if value != self.name or not _is_key(module, string):
                continue
            calls = (parent for _, parent in module.ancestry(string) if isinstance(parent, ast.Call))
            if opaque or any(self._is_handed_over(module, call) for call in calls):
                yield from doubted_strings(module, string, self.name, MAY_BE_UNPACKED)
            elif self._is_mocked_in(module) and _reads_recorded_calls(module.statement_of(string)):
                yield from doubted_strings(
                    module, string, self.name, "This may check a call of the function."
                )

    def clash(self, new: str) -> str | None:
        for module in self.project.code_spelling(new):
            for keyword in module.find(ast.keyword, new):
                call = module.parent(keyword)
                if keyword.arg == new and isinstance(call, ast.Call):
                    is_forwarder = last_name(call) in self.called_as and any(
                        k.arg == self.name for k in call.keywords
                    )
                    if is_forwarder or self.callees.verdict(module, call) == "ours":
                        return f"The call at {place(module, call)} already passes `{new}=`."
        for unpacking in self.unpackings:
            if (function := unpacking.forwarder()) and keyword_parameter(function, new):
                where = place(unpacking.module, function)
                return f"`{function.name}` ({where}) passes keywords on, and has its own `{new}`."
        return None


def _reads_recorded_calls(statement: ast.AST) -> bool:
    return any(last_name(node) in _RECORDED_CALLS for node in ast.walk(statement))


def _is_key(module: Module, string: ast.Constant) -> bool:
    match module.parent(string):
        case ast.Dict(keys=keys):
            return string in keys
        case ast.Call(args=[first, *_]) as call:
            return first is string and last_name(call) in _KEY_METHODS
        case ast.Subscript():
            return True
        case ast.Tuple() | ast.List() | ast.Set() as names:
            # As in `{key: getattr(self, key) for key in ("name", "other")}`.
            return isinstance(module.parent(names), ast.For | ast.comprehension | ast.Assign)
    return False


def _is_used_as_value(module: Module, node: ast.Name | ast.Attribute) -> bool:
    """Whether a function or class is used as a value, and so may be called under another name."""
    if not isinstance(node.ctx, ast.Load) or module.is_quoted(node):
        return False
    for child, parent in module.ancestry(node):
        match parent:
            case ast.Call(func=callee):
                return child is not callee and last_name(parent) not in _NOT_PASSING_ON
            case (
                ast.Attribute()
                | ast.ClassDef()
                | ast.ExceptHandler()
                | ast.arg()
                | ast.Compare()
                | ast.Raise()
            ):
                return False
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return False
            case ast.AnnAssign(annotation=annotation):
                return child is not annotation
            case ast.stmt() | ast.arguments():
                return True
    return False


def is_wrapped(function: FunctionNode | ast.Lambda) -> bool:
    """Whether a decorator gets hold of the function, and so may call it."""
    return isinstance(function, ast.Lambda) or bool(decorator_names(function) - TRANSPARENT_DECORATORS)
