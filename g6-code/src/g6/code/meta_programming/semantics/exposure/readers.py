"""Who can read a definition's names: its decorators, its base classes, and the calls that it is handed to."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from g6.code.meta_programming.semantics.exposure.exposures import Exposure
from g6.code.meta_programming.semantics.exposure.flow import Fate, Flow
from g6.code.meta_programming.semantics.exposure.mentions import Mention, calls_given, with_aliases
from g6.code.meta_programming.semantics.forms import ANY_CASE, ANY_FORM, Forms
from g6.code.meta_programming.semantics.inference.calls import TRANSPARENT_DECORATORS
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.origins import called
from g6.code.meta_programming.semantics.inference.values import Class, ClassObject, Function, Value, is_known
from g6.code.meta_programming.semantics.libraries.facts import LibraryFact, Named
from g6.code.meta_programming.semantics.search.installed import Installed
from g6.code.meta_programming.workspace.files import is_test_file
from g6.code.meta_programming.workspace.modules import Module, last_name, string_value

# What an unknown library may make of each kind of name.
_CONTRACTS: dict[Named, str] = {
    "name": "the name of a command, task, table or URL",
    "fields": "an environment variable, a key in data or a column",
    "parameters": "an option, a query parameter or a key in data",
    "attributes": "a command, or a hook that the library calls",
    "module": "part of the name that a task or plugin is registered under",
}


class Readers:
    """Asks about one kind of name. `naming` are the nodes that may give it another name, such as an alias.

    `attribute` is the name itself, if a library could ask an object for it.
    """

    def __init__(
        self, inference: Inference, named: Named, naming: Iterable[ast.AST] = (), attribute: str = ""
    ) -> None:
        self.inference, self.named, self.naming, self.attribute = inference, named, list(naming), attribute
        self.flow = Flow(inference, named)
        self.installed = Installed(inference)

    def decorators(self, module: Module, definition: ast.AST) -> Iterator[Exposure]:
        for decorator in getattr(definition, "decorator_list", ()):
            callee, is_called = called(decorator), isinstance(decorator, ast.Call)
            how = f"`{getattr(definition, 'name', '')}` has the decorator `{ast.unparse(callee)[:60]}`"
            origins = self.inference.origins.of_callee(module, callee)
            for origin in origins:
                yield from self._by_call(origin, Exposure(module, decorator, how), decorator, is_called)
            values = self.inference.infer(module, callee)
            if origins or last_name(callee) in TRANSPARENT_DECORATORS:
                continue
            fate = self.flow.of_decorator(values, is_called) if is_known(values) else "read"
            if fate == "read" and not self._names_it(decorator, ("name", 0)):
                yield Exposure(module, decorator, how, ANY_CASE, holds=True)
            elif fate != "harmless" and any(map(self._is_read_near, values)):
                yield Exposure(module, decorator, how, ANY_CASE)

    def bases(self, cls: Class) -> Iterator[Exposure]:
        ancestry = self.inference.classes.ancestry(cls)
        for base in ancestry.outside:
            exposure = Exposure(cls.module, cls.node, f"`{cls.name}` extends `{base}`")
            if fact := self.inference.facts.of_base(base):
                yield from self._by_fact(
                    fact, replace(exposure, how=f"`{cls.name}` is {fact.name}"), cls.node
                )
            else:
                yield self._by_unknown_base(exposure, self._installed_base_fate(base))
        for written in ancestry.unresolved:
            exposure = Exposure(cls.module, cls.node, f"`{cls.name}` extends the unknown `{written[:60]}`")
            yield self._by_unknown_base(exposure, "read")
        fate = self.flow.of_class(cls)
        if fate == "read" or (fate and self.named == "name"):
            how = f"`{cls.name}` has an ancestor or metaclass that reads its names"
            yield Exposure(cls.module, cls.node, how, ANY_CASE, holds=fate == "read" and self.named == "name")

    def handovers(self, mentions: Iterable[Mention], is_registered: bool = False) -> Iterator[Exposure]:
        """What `is_registered` is a library's to show outside; a mere callback or instance is not."""
        for module, mention in dict.fromkeys(with_aliases(mentions)):
            for call, argument in calls_given(module, mention, self.named in ("name", "parameters")):
                exposure = Exposure(module, call, f"It is handed to `{ast.unparse(called(call))[:60]}`")
                origins = self.inference.origins.of_callee(module, called(call))
                for found in (found for o in origins for found in self._by_call(o, exposure, call, False)):
                    if is_test_file(module.path):
                        yield replace(found, contract="", holds=False)
                    else:
                        yield found if found.fact or is_registered else replace(found, contract="")
                if (
                    isinstance(call, ast.Call)
                    and not origins
                    and self.flow.is_read_by(module, call, argument)
                ):
                    # As `register(function)` is; a constructor reads the name for its own object.
                    is_registry = self.named == "name" and call.args == [mention] and not call.keywords
                    is_function = all(
                        isinstance(v, Function) for v in self.inference.infer(module, call.func)
                    )
                    yield replace(exposure, forms=ANY_CASE, holds=is_registry and is_function)

    def _by_call(self, origin: str, exposure: Exposure, call: ast.AST, is_called: bool) -> Iterator[Exposure]:
        if fact := self.inference.facts.of_call(origin):
            yield from self._by_fact(fact, exposure, call)
            return
        library, values = self.installed.find(origin)
        fate = (
            Flow(library, self.named, self.attribute).of_decorator(values, is_called) if library else "kept"
        )
        if fate != "harmless":
            contract = _CONTRACTS[self.named]
            yield replace(
                exposure, forms=ANY_FORM, contract=contract, holds=fate == "read" and bool(self.attribute)
            )

    def _by_fact(self, fact: LibraryFact, exposure: Exposure, site: ast.AST) -> Iterator[Exposure]:
        is_named = self._names_it(site, fact.named_by)
        # A table's own name ends its contract, but relationships still go by the class's.
        is_replaced = (
            is_named and self.named == "name" and not ("name" in fact.reads and "name" in fact.contracts)
        )
        if self.named not in (*fact.reads, *fact.contracts) or is_replaced:
            return
        contract = "" if is_named else fact.contracts.get(self.named, "")
        yield replace(exposure, forms=Forms.of(fact), contract=contract, fact=fact)

    def _by_unknown_base(self, exposure: Exposure, fate: Fate) -> Exposure:
        if fate == "harmless":
            return exposure
        return replace(
            exposure, forms=ANY_FORM, contract="" if self.named == "attributes" else _CONTRACTS[self.named]
        )

    def _installed_base_fate(self, base: str) -> Fate:
        library, values = self.installed.find(base)
        classes = [value.cls for value in values if isinstance(value, ClassObject)]
        if library is None or not classes or len(classes) < len(values):
            return "read"
        flow = Flow(library, self.named)
        for cls in classes:
            ancestry = library.classes.ancestry(cls)
            if ancestry.unresolved or ancestry.libraries or flow.of_class(cls):
                return "read"
            facts = self.inference.facts.of_bases(ancestry.outside)
            if any(self.named in fact.reads for fact in facts):
                return "read"
        return "harmless"

    def _names_it(self, site: ast.AST, named_by: tuple[str | int, ...]) -> bool:
        """Whether the definition, or for a field or parameter its `naming`, gives a name of its own."""
        for node in [site] if self.named == "name" else (n for part in self.naming for n in ast.walk(part)):
            match node:
                case ast.Call(args=arguments, keywords=keywords):
                    given: list[str | int | None] = [last_name(node), *(keyword.arg for keyword in keywords)]
                    is_top = node is site or node in self.naming
                    given += [i for i, argument in enumerate(arguments) if is_top and string_value(argument)]
                case ast.ClassDef(body=body):
                    given = [last_name(target) for line in body for target in getattr(line, "targets", ())]
                    given = [name for name in given if str(name).startswith("__")]
                case _:
                    continue
            if any(key in named_by for key in given):
                return True
        return False

    def _is_read_near(self, decorator: Value) -> bool:
        """For a decorator that keeps what it is given: whether its module goes on to use such names."""
        module = decorator.module if isinstance(decorator, Function) else getattr(decorator, "cls", None)
        module = module.module if isinstance(module, Class) else module
        return module is None or any(self.flow.reads_in(module))
