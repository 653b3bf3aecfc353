"""What a careful reader looks at and concludes, as a task stores it for its worked trajectory."""

from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ValidationError

from g6.core import Refusal
from g6.core.files import read_bytes
from synth.codes import DAMAGED_TASK

REASONING_FILE = "reasoning.json"


def _inside(path: str) -> str:
    if PureWindowsPath(path).anchor or ".." in PureWindowsPath(path).parts:
        raise ValueError(f"the path {path!r} is not inside the environment")
    return path


_Inside = Annotated[str, AfterValidator(_inside)]


class Inquiry(BaseModel):
    """One round of looking. Its texts cite only the description and what it or an earlier round reads."""

    intent: str
    folders: list[_Inside] = []
    """Listed, at every depth, before the files are read."""
    files: list[_Inside] = []
    finding: str = ""


class Reasoning(BaseModel):
    format: Literal[1] = 1
    inquiries: list[Inquiry]


def read_reasoning(folder: Path) -> Reasoning | None:
    """The reasoning stored in a task's folder, if it has any."""
    path = folder / REASONING_FILE
    try:
        return Reasoning.model_validate_json(read_bytes(path)) if path.exists() else None
    except ValidationError as error:
        raise Refusal(DAMAGED_TASK, f"{path} is damaged: {error.errors()[0]['msg']}") from None
