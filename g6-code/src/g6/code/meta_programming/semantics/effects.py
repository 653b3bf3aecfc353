"""What evaluating some code does besides giving a value, and so whether it may be dropped or reordered."""

import ast
from collections.abc import Iterable, Iterator
from enum import IntEnum

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    FieldsConstructor,
    Function,
    Instance,
    ModuleObject,
    Outside,
    Value,
    is_known,
)
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.syntax.standard import is_standard
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name


class Effect(IntEnum):
    NONE = 0
    READS = 1
    """Its value depends on state that other code can change."""
    MAY_ACT = 2
    """It calls something that was not read, such as a library."""
    ACTS = 3


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PURE = _names(
    """abc array attr attrs base64 binascii bisect calendar codecs collections contextlib contextvars copy
    dataclasses datetime.date datetime.datetime datetime.time datetime.timedelta datetime.timezone decimal
    enum fnmatch fractions functools hashlib html http inspect io.BytesIO io.StringIO ipaddress itertools
    json.dumps json.loads logging.getLogger math numbers operator os.path.abspath os.path.basename
    os.path.dirname os.path.join os.path.splitext pathlib.Path pathlib.PurePath posixpath pydantic re
    statistics string struct textwrap threading.Lock threading.RLock threading.local types typing
    typing_extensions unicodedata urllib.parse uuid weakref zlib"""
)
_READING = _names(
    "os.environ.get os.getenv os.getcwd os.path time.time time.monotonic platform sys.getsizeof"
)
_ACTING_BUILTINS = _names("anext breakpoint delattr eval exec exit input next open print quit setattr")
_ACTING = _names(
    "atexit logging os random shutil signal subprocess sys warnings uuid.uuid1 uuid.uuid4 bisect.insort"
)
_READING_METHODS = _names(
    """copy count decode difference encode endswith find findall format fullmatch get group groups index
    intersection isdigit items join keys lower lstrip match partition replace rpartition rsplit rstrip
    search split splitlines startswith strip sub title union upper values"""
)
_MUTATORS = _names(
    "add append clear discard extend insert pop popitem remove reverse setdefault sort update write"
)
_PLAIN_DECORATORS = _names("cache classmethod lru_cache overload staticmethod")
_CHANGING = ("os.environ", "sys.", "django.conf.settings")
_DEEPEST_CALL = 6


def evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """The node and those that run with it: not the body of a function that it only defines."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        if isinstance(current, FunctionNode | ast.Lambda):
            pending += [*current.args.defaults, *filter(None, current.args.kw_defaults)]
            pending += getattr(current, "decorator_list", ())
        elif isinstance(current, ast.AnnAssign):
            pending += filter(None, [current.target, current.value])
        elif not (isinstance(current, ast.If) and is_skipped_on_import(current.test)):
            pending += ast.iter_child_nodes(current)


def is_skipped_on_import(test: ast.expr) -> bool:
    match test:
        case ast.Compare(
            left=ast.Name(id="__name__"), ops=[ast.Eq()], comparators=[ast.Constant("__main__")]
        ):
            return True
    return last_name(test) == "TYPE_CHECKING"


def is_immutable_literal(node: ast.AST | None) -> bool:
    parts = ast.Constant | ast.Tuple | ast.UnaryOp | ast.BinOp | ast.operator | ast.unaryop | ast.Load
    return node is not None and all(isinstance(part, parts) for part in ast.walk(node))


def conflict(one: Effect, other: Effect) -> bool:
    """Whether it may matter which of the two comes first."""
    return max(one, other) >= Effect.MAY_ACT and min(one, other) >= Effect.READS


class Effects:
    """Operators are taken to have no effect, and neither does raising an error count as one."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self._of_calling: dict[ast.AST, Effect] = {}
        self._depth = 0

    def of(self, module: Module, node: ast.AST) -> Effect:
        """The worst that the expression or statement does."""
        worst = Effect.NONE
        for part in evaluated(node):
            if (worst := max(worst, self.of_step(module, part))) is Effect.ACTS:
                break
        return worst

    def of_step(self, module: Module, node: ast.AST) -> Effect:
        """The effect of this node alone, without its children's."""
        match node:
            case ast.Name(ctx=ast.Load()):
                found = module.scopes.occurrence_of(node)
                return (
                    Effect.READS
                    if found and found.binding and _may_be_rebound(found.binding)
                    else Effect.NONE
                )
            case ast.Name():
                found = module.scopes.occurrence_of(node)
                is_shared = found and found.binding and found.binding.scope is not found.scope
                return Effect.ACTS if is_shared else Effect.NONE
            case ast.Attribute(ctx=ast.Load()):
                return self._of_attribute(module, node)
            case ast.Subscript(ctx=ast.Load()):
                return Effect.NONE if self._is_fixed(module, node.value) else Effect.READS
            case ast.Attribute() | ast.Subscript():
                return self._of_changing(module, node.value)
            case ast.AugAssign(target=ast.Name() as target, value=value) if not is_immutable_literal(value):
                # `items += more` changes a list in place, for all that hold it.
                return min(self._of_changing(module, target), Effect.MAY_ACT)
            case ast.Call():
                return max(
                    self._of_call(module, node.func), self._of_using(module, [*node.args, *node.keywords])
                )
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                return self._of_definition(module, node)
            case ast.Await() | ast.Yield() | ast.YieldFrom() | ast.NamedExpr():
                return Effect.ACTS if self._depth == 0 or isinstance(node, ast.Await) else Effect.NONE
            case ast.With() | ast.AsyncWith():
                return Effect.MAY_ACT
            case (
                ast.comprehension()
                | ast.Starred()
                | ast.BinOp()
                | ast.UnaryOp()
                | ast.BoolOp()
                | ast.Compare()
                | ast.IfExp()
                | ast.FormattedValue()
            ):
                return self._of_using(module, ast.iter_child_nodes(node))
        return Effect.NONE

    def is_constant(self, module: Module, node: ast.AST) -> bool:
        """Whether it is a literal, a function, class or module, or made of those, and so never changes."""
        if isinstance(node, ast.Name) and (found := module.scopes.occurrence_of(node)) and found.binding:
            match found.binding.definitions:
                case [only] if only.scope.kind == "module" and only.role == "store":
                    statement = module.parent(only.node)
                    is_plain = (
                        isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None
                    )
                    return is_plain and is_immutable_literal(getattr(statement, "value", None))
                case [only] if only.role in ("function", "class"):
                    return True
            if any(each.role != "import" for each in found.binding.definitions):
                return False
        if isinstance(node, ast.Tuple | ast.UnaryOp | ast.BinOp):
            return all(
                self.is_constant(module, part)
                for part in ast.iter_child_nodes(node)
                if isinstance(part, ast.expr)
            )
        return isinstance(node, ast.Constant) or self._is_fixed(module, node)

    def listings_of(self, cls: Class) -> list[tuple[Module, ast.Attribute]]:
        """Each `__subclasses__` in the project that may give the class."""
        bases = self.inference.classes.ancestry(cls).order[1:]
        listings = []
        for module in self.inference.project.code_spelling("__subclasses__") if bases else ():
            for node in module.find(ast.Attribute, "__subclasses__"):
                owners = self.inference.infer(module, node.value)
                may_be_base = not is_known(owners) or any(
                    getattr(each, "cls", None) in bases for each in owners
                )
                if node.attr == "__subclasses__" and may_be_base:
                    listings.append((module, node))
        return listings

    def first_act(self, module: Module, statements: Iterable[ast.stmt]) -> ast.stmt | None:
        """The first top-level statement whose effect is felt beyond its module's own values."""
        acting = (each for each in statements if _may_reach_outside(each))
        return next((each for each in acting if self.of(module, each) is Effect.ACTS), None)

    def _of_using(self, module: Module, operands: Iterable[ast.AST]) -> Effect:
        """An operator or a pure function looks inside its operands, which other code may change."""
        values = (
            getattr(each, "value", each) if isinstance(each, ast.keyword) else each for each in operands
        )
        are_constant = all(self.is_constant(module, each) for each in values if isinstance(each, ast.expr))
        return Effect.NONE if are_constant else Effect.READS

    def _of_attribute(self, module: Module, node: ast.Attribute) -> Effect:
        worst = Effect.NONE if self._is_fixed(module, node) else Effect.READS
        for owner in self.inference.infer(module, node.value):
            for cls in (
                self.inference.classes.ancestry(owner.cls).order if isinstance(owner, Instance) else ()
            ):
                for getter in _methods(cls, node.attr):
                    if any("property" in name for name in decorator_names(getter)):
                        worst = max(worst, Effect.READS, self._of_body(cls.module, getter))
        return worst

    def _is_fixed(self, module: Module, node: ast.AST) -> bool:
        """Whether it names a function, class, module or a library's constant."""
        values = (
            self.inference.infer(module, node) if isinstance(node, ast.Name | ast.Attribute) else frozenset()
        )
        is_fixed = is_known(values) and all(
            isinstance(v, Function | ClassObject | ModuleObject | Outside) for v in values
        )
        return is_fixed and not any(isinstance(v, Outside) and v.dotted.startswith(_CHANGING) for v in values)

    def _of_changing(self, module: Module, owner: ast.expr) -> Effect:
        """A called function may change what it made itself, and a constructor its new object."""
        found = module.scopes.occurrence_of(owner)
        if self._depth == 0 or found is None or found.binding is None or found.binding.scope.kind == "module":
            return Effect.ACTS
        function, first = found.binding.scope.node, found.binding.definitions[0]
        if first.role == "parameter":
            is_new = getattr(function, "name", "") in ("__init__", "__post_init__") and found.name == "self"
            return Effect.NONE if is_new else Effect.ACTS
        value = getattr(module.parent(first.node), "value", None)
        is_alias = isinstance(value, ast.Name | ast.Attribute | ast.Subscript)
        return Effect.ACTS if is_alias else Effect.NONE

    def _of_call(self, module: Module, callee: ast.expr) -> Effect:
        values = self.inference.infer(module, callee)
        if is_known(values) and all(isinstance(v, Function | ClassObject | Outside) for v in values):
            return max(map(self._of_callee, values))
        if isinstance(callee, ast.Attribute) and callee.attr in _MUTATORS:
            return self._of_changing(module, callee.value)
        if isinstance(callee, ast.Attribute) and callee.attr in _READING_METHODS:
            owners = self.inference.infer(module, callee.value)
            if not any(isinstance(owner, Outside) for owner in owners):
                return Effect.NONE if isinstance(callee.value, ast.Constant) else Effect.READS
        return Effect.MAY_ACT

    def _of_callee(self, callee: Value) -> Effect:
        match callee:
            case Function(module, node):
                is_wrapped = decorator_names(node) - _PLAIN_DECORATORS
                return max(self._of_body(module, node), Effect.MAY_ACT if is_wrapped else Effect.NONE)
            case ClassObject(cls) | FieldsConstructor(cls):
                return self._of_hooks(cls, ("__new__", "__init__", "__post_init__"), ("__call__",))
            case Outside(dotted):
                return _of_library(dotted)
        return Effect.MAY_ACT

    def _of_definition(self, module: Module, node: FunctionNode | ast.ClassDef) -> Effect:
        worst = Effect.NONE
        for decorator in node.decorator_list:
            if last_name(decorator) not in ("setter", "getter", "deleter"):
                worst = max(worst, self._of_decorating(module, decorator))
        if isinstance(node, ast.ClassDef):
            hooks = self._of_hooks(Class(module, node), ("__init_subclass__",), ("__new__", "__init__"))
            worst = max(worst, hooks, Effect.MAY_ACT if self.listings_of(Class(module, node)) else worst)
        return worst

    def _of_decorating(self, module: Module, decorator: ast.expr) -> Effect:
        if not isinstance(decorator, ast.Call):
            return self._of_call(module, decorator)
        # A library's factory, such as `dataclass(frozen=True)`, was judged as a call.
        is_library = all(isinstance(v, Outside) for v in self.inference.infer(module, decorator.func))
        return Effect.NONE if is_library else self._of_call(module, decorator)

    def _of_hooks(self, cls: Class, own: tuple[str, ...], of_metaclass: tuple[str, ...]) -> Effect:
        ancestry = self.inference.classes.ancestry(cls)
        hooks = [(each, name) for each in ancestry.order for name in own]
        hooks += [(each, name) for each in ancestry.metaclasses for name in of_metaclass]
        effects = [self._of_body(each.module, node) for each, name in hooks for node in _methods(each, name)]
        is_unread = ancestry.unresolved or any(
            not is_standard(base) and _of_library(base) for base in ancestry.outside
        )
        return max([*effects, Effect.MAY_ACT if is_unread else Effect.NONE])

    def _of_body(self, module: Module, function: FunctionNode | ast.Lambda) -> Effect:
        if function not in self._of_calling:
            if self._depth >= _DEEPEST_CALL:
                return Effect.MAY_ACT
            self._of_calling[function] = Effect.NONE  # A function may call itself.
            self._depth += 1
            body = [function.body] if isinstance(function, ast.Lambda) else function.body
            self._of_calling[function] = max(self.of(module, part) for part in body)
            self._depth -= 1
        return self._of_calling[function]


def filled_name(statement: ast.stmt) -> str | None:
    """`TABLE` for `TABLE["key"] = 1`, `TABLE.size = 1` and `TABLE.append(1)`."""
    match statement:
        case ast.Assign(
            targets=[ast.Subscript(value=ast.Name(id=name)) | ast.Attribute(value=ast.Name(id=name))]
        ):
            return name
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method))):
            return name if method in ("add", "append", "extend", "setdefault", "update") else None
    return None


def _may_reach_outside(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr) and filled_name(statement):
        return False
    has_call = any(isinstance(node, ast.Call) for node in evaluated(statement))
    return has_call or bool(getattr(statement, "decorator_list", None))


def is_set_elsewhere(binding: Binding) -> bool:
    """Whether another scope assigns the variable, by `global` or `nonlocal`."""
    return any(found.scope is not binding.scope for found in binding.definitions)


def _may_be_rebound(binding: Binding) -> bool:
    assignments = [found for found in binding.definitions if found.role in ("store", "update")]
    return is_set_elsewhere(binding) or (binding.scope.kind == "module" and len(assignments) > 1)


def _methods(cls: Class, name: str) -> list[FunctionNode]:
    return [node for node in cls.node.body if isinstance(node, FunctionNode) and node.name == name]


def _of_library(dotted: str) -> Effect:
    """The longest listed start of the name decides: `os.path.join` is pure, though `os` acts."""
    parts = dotted.split(".")
    if parts[0] == "builtins":
        return Effect.ACTS if parts[-1] in _ACTING_BUILTINS | _MUTATORS else Effect.NONE
    if parts[-1] in ("now", "today", "utcnow"):
        return Effect.READS
    for start in (".".join(parts[:length]) for length in range(len(parts), 0, -1)):
        for listed, effect in ((_PURE, Effect.NONE), (_READING, Effect.READS), (_ACTING, Effect.ACTS)):
            if start in listed:
                return effect
    return Effect.MAY_ACT
