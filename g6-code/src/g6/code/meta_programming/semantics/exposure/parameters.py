"""What may fill a parameter by its name, other than a call that is written out."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from g6.code.meta_programming.semantics.exposure.exposures import Exposure, add_exposures, add_spellings
from g6.code.meta_programming.semantics.exposure.mentions import mentions_as_value, mentions_of
from g6.code.meta_programming.semantics.exposure.readers import Readers
from g6.code.meta_programming.semantics.exposure.spellings import Spellings
from g6.code.meta_programming.semantics.forms import ANY_CASE, Forms
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class, Function, Instance
from g6.code.meta_programming.semantics.search.callees import keyword_parameter
from g6.code.meta_programming.semantics.search.installed import Installed
from g6.code.meta_programming.semantics.search.uses import Findings, Use
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, defaults_of, string_value

# What these give is made of what the project's own code put in.
_NOT_SOURCES = ("builtins.", "copy.", "collections.", "typing.", "functools.", "itertools.", "unittest.")


def add_parameter_exposures(
    inference: Inference,
    findings: Findings,
    name: str,
    functions: list[Function],
    forwarders: list[Function],
    unpacked: list[Exposure],
) -> None:
    """`functions` have the parameter, and `forwarders` pass their `**kwargs` on to one of them."""
    exposures = list(unpacked)
    for function in dict.fromkeys(functions + forwarders):
        module, node = function.module, function.node
        if isinstance(node, ast.Lambda):
            continue
        readers = Readers(inference, "parameters", _naming(node, name))
        own = list(readers.decorators(module, node))
        own += _of_libraries(readers, module, node) if function in functions else ()
        for exposure in own:
            placeholders = list(_placeholders(exposure.module, exposure.node, name)) if exposure.fact else []
            findings.uses += placeholders
            if placeholders:
                exposures.append(replace(exposure, contract=""))
            elif not (exposure.fact and exposure.fact.routes) or _may_be_in_a_route(
                inference, exposure, name
            ):
                exposures.append(exposure)
        add_spellings(findings, _in_decorators(inference, module, node, name), "A decorator may fill it")
    add_exposures(inference, findings, name, exposures)


def _naming(function: FunctionNode, name: str) -> list[ast.AST]:
    """The parameter's annotation and default, where an alias may be."""
    parameter = keyword_parameter(function, name)
    parts = [parameter.annotation, defaults_of(function.args).get(parameter)] if parameter else []
    return [part for part in parts if part]


def _of_libraries(readers: Readers, module: Module, function: FunctionNode) -> Iterator[Exposure]:
    inference, owner = readers.inference, module.parent(function)
    if not isinstance(owner, ast.ClassDef):
        yield from readers.handovers(mentions_as_value(inference, function), is_registered=True)
    elif function.name == "__init__":
        yield from readers.handovers(mentions_as_value(inference, owner))
    else:
        yield from readers.handovers(mentions_of(inference, function, [module.path]))
        for base in inference.classes.ancestry(Class(module, owner)).libraries:
            fact = inference.facts.of_base(base)
            if (fact is None or fact.routes) and Installed(inference).claim(base, function.name) != "none":
                yield Exposure(module, owner, f"`{base}` may call `{function.name}` with keywords", fact=fact)


def _placeholder(name: str) -> re.Pattern[str]:
    return re.compile(rf"<(?:[^<>]*:)?{re.escape(name)}>|\{{{re.escape(name)}(?::\w+)?\}}")


def _may_be_in_a_route(inference: Inference, exposure: Exposure, name: str) -> bool:
    """Whether the route's own call spells the name, or some URL, such as a prefix, has a place for it."""
    nodes = ast.walk(exposure.node) if isinstance(exposure.node, ast.Call) else ()
    if any(name in (string_value(node), getattr(node, "arg", None)) for node in nodes):
        return True
    texts = (
        text for module in inference.project.code_spelling(name) for _, text in module.strings_spelling(name)
    )
    return any(map(_placeholder(name).search, texts))


def _placeholders(module: Module, route: ast.AST, name: str) -> Iterator[Use]:
    """`<int:name>` and `{name}` in a route's URL, which stays the same URL under another name."""
    for string in route.args[:1] if isinstance(route, ast.Call) else ():
        if _placeholder(name).search(string_value(string) or ""):
            text = module.host.source.text
            spans = (span for span in module.words_in(string, name) if text[span.end] in ">}:")
            yield from (
                Use(module, span, "string", string, respell=str)
                for span in spans
                if text[span.start - 1] in "<{:"
            )


def _in_decorators(inference: Inference, module: Module, function: FunctionNode, name: str) -> Iterator[Use]:
    """Such as `given(name=...)`, even where the decorator is known to be harmless otherwise."""
    inside = {node for decorator in function.decorator_list for node in ast.walk(decorator)}
    spellings = Spellings(inference, name, Forms(("same", "kebab", "upper")), every_keyword=True)
    return (use for use in (spellings.in_code(module) if inside else ()) if use.node in inside)


def unpacked_data(
    inference: Inference, module: Module, keyword: ast.keyword, name: str
) -> Iterator[Exposure]:
    """For `**mapping`, if its keys come from a file, a request, a command line or a class's fields."""
    written = f"`**{ast.unparse(keyword.value)[:60]}`"
    if source := outside_source(inference, module, keyword.value):
        how = f"{written} passes keys that `{source}` gives"
        yield Exposure(module, keyword, how, ANY_CASE, "a key in data or the name of an option")
    around = ast.walk(module.statement_of(keyword))
    if any(_placeholder(name).search(string_value(node) or "") for node in around):
        yield Exposure(module, keyword, f"{written} may pass on the parts of a URL", holds=True)
    for value in inference.infer(module, keyword.value):
        if isinstance(value, Instance) and inference.classes.binds(value.cls, name):
            yield Exposure(module, keyword, f"{written} passes the fields of `{value.cls.name}`", holds=True)


def outside_source(inference: Inference, module: Module, data: ast.expr) -> str | None:
    """The origin of data that the project's own code has not put together."""
    origins = inference.origins.of(module, data)
    return next(
        (o for o in origins if o.startswith("builtins.vars()") or not o.startswith(_NOT_SOURCES)), None
    )
