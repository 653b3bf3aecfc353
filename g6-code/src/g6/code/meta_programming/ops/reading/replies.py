"""The replies of `parse` and `analyze`."""

import sys

from pydantic import Field

from g6.code.meta_programming.codes import READ
from g6.core import Output, WarningCard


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
