"""The `parse` and `analyze` ops."""

import sys

from pydantic import Field

from g6.code.meta_programming.codes import DOES_NOT_PARSE, READ, RESOURCE_LIMIT
from g6.code.meta_programming.ops.module_params import ModuleParams
from g6.core import Case, Output, WarningCard, op


class Parsed(Output):
    parses: bool
    compiles: bool = Field(
        description="False also for what only the compiler rejects, like a stray `return`."
    )
    line: int | None = None
    column: int | None = Field(default=None, description="Counted from 0.")
    message: str | None = Field(default=None, description="The parser's or the compiler's own words.")

    def card(self) -> WarningCard:
        version = "{}.{}".format(*sys.version_info)
        if self.compiles:
            return WarningCard(READ, f"The source is valid Python {version}. It was not run.")
        return WarningCard(
            READ,
            f"The source is not valid Python {version}: {self.message}.",
            next=f"Fix it or, if its syntax is newer than {version}, run G6 on that newer Python.",
        )


class Function(Output):
    name: str
    qualified_name: str = Field(description="As Python's `__qualname__`.")
    line: int
    end_line: int
    is_async: bool
    parameters: list[str] = Field(description="Their names, with the stars of `*args` and `**kwargs`.")
    signature: str
    decorators: list[str]
    docstring: str | None
    decisions: int = Field(description="Branches, loops, handlers, cases, asserts and `and`/`or` operators.")
    complexity: int = Field(description="Cyclomatic: `decisions` plus one.")


class Class(Output):
    name: str
    qualified_name: str
    line: int
    end_line: int
    bases: list[str]
    decorators: list[str]
    docstring: str | None
    methods: list[str]


class Import(Output):
    module: str = Field(description="With its leading dots, if relative.")
    name: str | None = Field(description="What a `from` import takes from the module.")
    alias: str | None
    line: int


class Analysis(Output):
    docstring: str | None
    functions: list[Function]
    classes: list[Class]
    imports: list[Import]
    all: list[str] | None = Field(description="The names in `__all__`, or null if the module has none.")
    all_is_complete: bool = Field(description="False if part of `__all__` is known only at run time.")
    module_names: list[str] = Field(description="Every name bound at module level.")

    def card(self) -> WarningCard:
        return WarningCard(READ, READ.meaning)


_AREA = "def area(w, h):\n    if w < 0 or h < 0:\n        raise ValueError('negative')\n    return w * h\n"


@op(
    effect="read",
    maturity="stable",
    keywords="python syntax error valid check compile lint well-formed",
    example={"source": "def broken(:\n    pass\n"},
    cases=[
        Case({"source": "def broken(:\n    pass\n"}, expect={"parses": False, "line": 1}),
        Case({"source": "x = 1\n"}, expect={"parses": True, "compiles": True}),
        Case({"source": "x = 1\nreturn x\n"}, expect={"parses": True, "compiles": False, "line": 2}),
        Case({"source": "(" * 300 + ")" * 300}, refuses=RESOURCE_LIMIT),
    ],
)
def parse(params: ModuleParams) -> Parsed:
    """Say whether Python source parses, and where and why it does not."""
    from g6.code.meta_programming.ops.module import load_module
    from g6.code.meta_programming.syntax.source import NotPython

    module = None
    try:
        module = load_module(params)
        module.source.compile()
    except NotPython as error:
        parses = module is not None
        return Parsed(
            parses=parses, compiles=False, line=error.line, column=error.column, message=error.reason
        )
    return Parsed(parses=True, compiles=True)


@op(
    effect="read",
    maturity="stable",
    keywords="python outline structure inspect list signatures cyclomatic complexity exports summary",
    example={"source": _AREA},
    cases=[
        Case({"source": _AREA}, expect={"functions": [{"name": "area", "decisions": 2, "complexity": 3}]}),
        Case(
            {"source": "import os\n__all__ = ['os']\n"}, expect={"all": ["os"], "imports": [{"module": "os"}]}
        ),
        Case({"source": "__all__ = [1]\n"}, refuses=DOES_NOT_PARSE),
    ],
)
def analyze(params: ModuleParams) -> Analysis:
    """List a Python module's functions with their complexity, and its classes, imports and names."""
    from g6.code.meta_programming.ops.module import load_module
    from g6.code.meta_programming.ops.reading.outline import outline

    return outline(load_module(params).source)
