"""The ops that work across a project."""

from functools import partial
from pathlib import Path

from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.ops.briefs import PREVIEW, brief_edit
from g6.code.meta_programming.ops.project_codes import UNCERTAIN_USES
from g6.code.meta_programming.ops.project_params import (
    ReferencesParams,
    RenameModuleParams,
    RenameSymbolParams,
)
from g6.code.meta_programming.ops.project_replies import ProjectEdit, References
from g6.core import Call, Case, Refusal, codes, op

_SHOP = {
    "shop/__init__.py": "",
    "shop/price.py": "def net(gross, tax=0.2):\n    return gross / (1 + tax)\n",
    "main.py": "from shop.price import net\n\nprint(net(12, tax=0.5))\n",
}
_SHAPES = {"shapes.py": "class Tile:\n    def area(self):\n        return 1\n\nshow = lambda x: x.area()\n"}
_PRICE = {"root": ".", "path": "shop/price.py"}
_AREA = {"root": ".", "path": "shapes.py", "old": "area", "new": "size"}


def root_is_a_folder(root: Path) -> None:
    if not root.is_dir():
        raise Refusal(codes.FILE_UNREADABLE, f"The project's root {root} is not a folder.")


@op(
    effect="read",
    cost="medium",
    maturity="stable",
    job="find a Python name's uses",
    brief=brief_edit,
    keywords="find usages uses callers where used who calls symbol function class method project search",
    example={**_PRICE, "name": "net"},
    example_files=_SHOP,
    preconditions=[root_is_a_folder],
    cases=[
        Case({**_PRICE, "name": "net"}, files=_SHOP, expect={"counts": {"references": 3, "files": 2}}),
        Case({**_PRICE, "name": "gross"}, files=_SHOP, expect={"counts": {"references": 2, "files": 1}}),
        Case({**_PRICE, "name": "absent"}, files=_SHOP, refuses=RENAME_REFUSED),
    ],
)
def references(params: ReferencesParams, call: Call) -> References:
    """List every use of a Python function, class, variable, parameter, method or attribute in a project."""
    from g6.code.meta_programming.ops.listing import list_references

    return list_references(params, call)


@op(
    effect="read",
    **PREVIEW,
    cost="medium",
    maturity="stable",
    job="rename a Python name across a project",
    keywords="refactor across files whole project repository codebase everywhere method attribute field "
    "keyword argument callers imports",
    example={**_PRICE, "old": "net", "new": "net_price"},
    example_files=_SHOP,
    preconditions=[root_is_a_folder],
    cases=[
        Case(
            {**_PRICE, "old": "net", "new": "clean"},
            files=_SHOP,
            expect={"counts": {"changes": 3, "files": 2}},
        ),
        Case(
            {**_PRICE, "old": "tax", "new": "rate"},
            files=_SHOP,
            expect={"counts": {"changes": 3, "files": 2}},
        ),
        Case({**_AREA, "uncertain": "rename"}, files=_SHAPES, expect={"counts": {"changes": 2}}),
        Case(_AREA, files=_SHAPES, refuses=UNCERTAIN_USES),
        Case({**_PRICE, "old": "net", "new": "print"}, files=_SHOP, refuses=RENAME_REFUSED),
    ],
)
def rename_symbol(params: RenameSymbolParams, call: Call) -> ProjectEdit:
    """Preview renaming a Python function, class, parameter, method or attribute across a project."""
    from g6.code.meta_programming.ops import previewing, proposing

    return previewing.preview(partial(proposing.rename_symbol, params), params, params.uncertain, call)


@op(
    effect="read",
    **PREVIEW,
    cost="medium",
    maturity="stable",
    job="rename or move a Python module",
    keywords="move file folder another package module relocate reorganize update fix imports python",
    example={**_PRICE, "new": "shop.pricing"},
    example_files=_SHOP,
    preconditions=[root_is_a_folder],
    cases=[
        Case(
            {**_PRICE, "new": "shop.pricing"},
            files=_SHOP,
            expect={"moves": [{"path": "shop/price.py", "to": "shop/pricing.py"}], "counts": {"changes": 1}},
        ),
        Case({"root": ".", "path": "shop", "new": "store"}, files=_SHOP, expect={"counts": {"moves": 2}}),
        Case({**_PRICE, "new": "main.py"}, files=_SHOP, refuses=RENAME_REFUSED),
    ],
)
def rename_module(params: RenameModuleParams, call: Call) -> ProjectEdit:
    """Preview renaming or moving a Python module or package, with every import of it."""
    from g6.code.meta_programming.ops import previewing, proposing

    return previewing.preview(partial(proposing.rename_module, params), params, params.uncertain, call)


PROJECT_OPS = [references, rename_symbol, rename_module]
