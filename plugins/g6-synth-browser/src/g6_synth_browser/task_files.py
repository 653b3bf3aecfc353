"""Reading a written task's site and solution."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from g6.core import Refusal
from g6.core.files import read_json
from g6_synth_browser.codes import DAMAGED

SITE_FILE = "site.json"
_Shape = TypeVar("_Shape", bound=BaseModel)


def read_as(shape: type[_Shape], path: Path) -> _Shape:
    try:
        return shape.model_validate(read_json(path))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "its top level"
        raise Refusal(DAMAGED, f"{path} is damaged at {where}: {problem['msg']}.") from None
