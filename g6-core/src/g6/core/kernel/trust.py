"""The ops that the person has trusted for good, each bound to what it looked like at the time."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from g6.core.kernel import codes
from g6.core.kernel.home import g6_home
from g6.core.kernel.results import Refusal


class Declared(Protocol):
    """What permission needs to know of an op."""

    @property
    def name(self) -> str: ...
    @property
    def sensitive(self) -> bool: ...
    @property
    def fingerprint(self) -> str: ...


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    format: Literal["g6-trust"]
    version: Literal[1]
    fingerprints: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Trust:
    fingerprints: dict[str, dict[str, str]]
    """By component, then by op."""

    @staticmethod
    def file() -> Path:
        return g6_home() / "trust.json"

    @classmethod
    def load(cls) -> Self:
        """What `g6 trust` has stored. Raises `Refusal` if the file is damaged."""
        try:
            stored = _File.model_validate_json(cls.file().read_text(encoding="utf-8-sig"))
        except (FileNotFoundError, NotADirectoryError):
            return cls({})
        except (ValidationError, UnicodeError, OSError):
            message = f"{cls.file()} can't be read as a version 1 trust file, so nothing is trusted."
            raise Refusal(codes.CONFIG_INVALID, message, "Delete it and run `g6 trust add` again.") from None
        return cls(stored.fingerprints)

    def covers(self, component: str, op: Declared) -> bool:
        return self.names(component, op.name) and self.fingerprints[component][op.name] == op.fingerprint

    def names(self, component: str, op: str) -> bool:
        """Whether the op was ever trusted, even if it has changed since."""
        return op in self.fingerprints.get(component, {})

    def add(self, component: str, ops: Iterable[Declared]) -> None:
        self.fingerprints.setdefault(component, {}).update({op.name: op.fingerprint for op in ops})

    def to_json(self) -> bytes:
        kept = {component: ops for component, ops in self.fingerprints.items() if ops}
        stored = _File(format="g6-trust", version=1, fingerprints=kept)
        return json.dumps(stored.model_dump(), indent=2, sort_keys=True).encode() + b"\n"
