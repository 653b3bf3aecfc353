"""The `G6_CODE_CONFIG` file, which declares the roots."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from g6.core.kernel import codes
from g6.core.kernel.files import read_json, read_text
from g6.core.kernel.models import Params
from g6.core.kernel.parameters import ModelParameters
from g6.core.kernel.results import Refusal

_SIZE_LIMIT = 1_000_000
_EXAMPLE = "It should hold a list named `roots`. In TOML, write a path that has backslashes in single quotes."


class _Config(Params):
    version: Literal[1] = 1
    roots: list[Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$")]]


def configured_roots() -> list[Path]:
    """The declared folders; a relative one starts from the file's own folder."""
    setting = os.environ.get("G6_CODE_CONFIG")
    if not setting:
        return []
    try:
        path = Path(setting).expanduser()
        config = ModelParameters(_Config).parse(_read(path))
        return [path.parent / Path(root).expanduser() for root in config.roots]
    except (Refusal, ValueError, RuntimeError) as error:
        cause = error.message if isinstance(error, Refusal) else str(error)
        raise Refusal(codes.CONFIG_INVALID, f"G6_CODE_CONFIG ({setting}): {cause}", _EXAMPLE) from error


def _read(path: Path) -> object:
    import tomllib

    match path.suffix.lower():
        case ".toml":
            return tomllib.loads(read_text(path, _SIZE_LIMIT))
        case ".json":
            return read_json(path, _SIZE_LIMIT)
        case _:
            raise ValueError("the name must end in .toml or .json.")
