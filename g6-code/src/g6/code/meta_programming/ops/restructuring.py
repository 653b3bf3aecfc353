"""The ops that move, change, delete and inline definitions, list the unused, and make several edits one."""

from functools import partial
from pathlib import Path
from typing import Any

from g6.code.meta_programming.codes import REFACTORING_REFUSED
from g6.code.meta_programming.ops.briefs import PREVIEW, brief_unused
from g6.code.meta_programming.ops.extract import extract_function
from g6.code.meta_programming.ops.project import rename_module, rename_symbol, root_is_a_folder
from g6.code.meta_programming.ops.project_replies import ProjectEdit, UnusedNames
from g6.code.meta_programming.ops.restructuring_params import (
    ChangeSignatureParams,
    DeleteSymbolsParams,
    InlineParams,
    MoveSymbolsParams,
    RefactorParams,
    StepParams,
    UnusedParams,
)
from g6.code.meta_programming.ops.steps import step_params
from g6.core import Call, Case, codes, op

_SHOP = {
    "price.py": "RATE = 0.2\n\ndef net(gross):\n    return gross / (1 + RATE)\n\ndef spare(): pass\n",
    "main.py": "from price import net\n\nprint(net(12))\n",
}
_PRICE = {"root": ".", "path": "price.py"}
_MOVE = {"path": "price.py", "names": ["net"], "to": "tax.py"}
_ADD = {"path": "price.py", "name": "net", "add": [{"name": "digits", "default": "2", "value": "0"}]}
_DELETE = {"path": "price.py", "names": ["spare"]}
_ON_THE_SHOP: dict[str, Any] = {
    "effect": "read",
    "cost": "medium",
    "example_files": _SHOP,
    "preconditions": [root_is_a_folder],
}


def _edits(args: dict[str, Any], files: int) -> Case:
    return Case({"root": ".", **args}, files=_SHOP, expect={"counts": {"files": files}})


def _refuses(args: dict[str, Any], code: str = REFACTORING_REFUSED) -> Case:
    return Case({"root": ".", **args}, files=_SHOP, refuses=code)


@op(
    **_ON_THE_SHOP,
    **PREVIEW,
    job="move Python definitions to another module",
    keywords="split merge big module function class constant another file relocate static method imports",
    example={"root": ".", **_MOVE},
    cases=[
        _edits(_MOVE, 3),
        _edits(_MOVE | {"names": ["spare"]}, 2),
        _refuses(_MOVE | {"names": ["absent"]}),
    ],
)
def move_symbols(params: MoveSymbolsParams, call: Call) -> ProjectEdit:
    """Preview moving Python functions, classes or constants to another module or into a class."""
    from g6.code.meta_programming.ops import previewing, proposing

    return previewing.preview(partial(proposing.move_symbols, params), params, params.uncertain, call)


@op(
    **_ON_THE_SHOP,
    **PREVIEW,
    job="add, remove or reorder parameters",
    job_args="root, path, name, add?, remove?, order?",
    keywords="signature parameter argument callers calls keyword-only default dataclass object constructor",
    example={"root": ".", **_ADD},
    cases=[
        _edits(_ADD, 2),
        _edits({**_PRICE, "name": "net", "keyword_only": ["gross"]}, 2),
        _refuses({**_PRICE, "name": "net", "remove": ["gross"]}),
    ],
)
def change_signature(params: ChangeSignatureParams, call: Call) -> ProjectEdit:
    """Preview adding, removing or reordering a Python function's parameters, with every call."""
    from g6.code.meta_programming.ops import previewing, proposing

    return previewing.preview(partial(proposing.change_signature, params), params, params.uncertain, call)


@op(
    **_ON_THE_SHOP,
    **PREVIEW,
    keywords="safe remove drop dead function class constant method",
    example={"root": ".", **_DELETE},
    cases=[
        _edits(_DELETE, 1),
        _edits({"path": "price.py", "names": ["spare", "spare"]}, 1),
        _refuses(_DELETE | {"names": ["net"]}),
    ],
)
def delete_symbols(params: DeleteSymbolsParams, call: Call) -> ProjectEdit:
    """Preview deleting Python functions, classes, constants or methods, unless something still uses them."""
    from g6.code.meta_programming.ops import previewing, proposing

    return previewing.preview(partial(proposing.delete_symbols, params), params, params.uncertain, call)


@op(
    **_ON_THE_SHOP,
    **PREVIEW,
    keywords="substitute expand replace helper wrapper temporary variable constant function body",
    example={**_PRICE, "name": "RATE"},
    cases=[
        _edits({**_PRICE, "name": "RATE"}, 1),
        _edits({**_PRICE, "name": "net"}, 2),
        _refuses({**_PRICE, "name": "spare"}),
    ],
)
def inline(params: InlineParams, call: Call) -> ProjectEdit:
    """Preview putting a Python variable's value or a function's body where it is used, and removing it."""
    from g6.code.meta_programming.ops import previewing, proposing

    return previewing.preview(partial(proposing.inline, params), params, params.uncertain, call)


@op(
    **_ON_THE_SHOP,
    job="find unused Python code",
    brief=brief_unused,
    keywords="dead code unreferenced never called unreachable functions classes",
    example={"root": "."},
    cases=[
        Case({"root": "."}, files=_SHOP, expect={"unused": [{"name": "spare"}]}),
        Case({"root": ".", "path": "main.py"}, files=_SHOP, expect={"unused": []}),
        _refuses({"path": "absent"}, codes.FILE_UNREADABLE),
    ],
)
def unused(params: UnusedParams, call: Call) -> UnusedNames:
    """List the Python definitions that nothing in a project uses, with exposed and public ones apart."""
    from g6.code.meta_programming.ops.unused import list_unused

    return list_unused(params, call)


def steps_fit_their_ops(steps: list[StepParams], root: Path) -> list[Any]:
    ops = (
        rename_symbol,
        rename_module,
        move_symbols,
        change_signature,
        delete_symbols,
        inline,
        extract_function,
    )
    return step_params({each.name: each for each in ops}, steps, root)


_STEPS = [{"op": "move_symbols", "args": _MOVE}, {"op": "delete_symbols", "args": _DELETE}]


@op(
    effect="read",
    cost="medium",
    example_files=_SHOP,
    preconditions=[root_is_a_folder, steps_fit_their_ops],
    **PREVIEW,
    keywords="several many multiple refactorings edits together batch sequence one atomic",
    example={"root": ".", "steps": _STEPS},
    cases=[
        _edits({"steps": _STEPS}, 3),
        _edits({"steps": [_STEPS[0], {"op": "change_signature", "args": _ADD | {"path": "tax.py"}}]}, 3),
        _refuses({"steps": [_STEPS[0], _STEPS[0]]}),
    ],
)
def refactor(params: RefactorParams, call: Call) -> ProjectEdit:
    """Preview several Python refactorings as one edit, each seeing what the last one left."""
    from g6.code.meta_programming.ops import previewing, proposing

    propose = partial(proposing.refactor, params.steps, steps_fit_their_ops(params.steps, params.root))
    return previewing.preview(propose, params, params.uncertain, call)


RESTRUCTURING_OPS = [move_symbols, change_signature, delete_symbols, inline, unused, refactor]
