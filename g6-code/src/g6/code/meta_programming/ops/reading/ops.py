"""The `parse` and `analyze` ops."""

from g6.code.meta_programming.codes import DOES_NOT_PARSE, RESOURCE_LIMIT
from g6.code.meta_programming.ops.module_params import ModuleParams
from g6.code.meta_programming.ops.reading.replies import Analysis, Parsed
from g6.core import Case, op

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
