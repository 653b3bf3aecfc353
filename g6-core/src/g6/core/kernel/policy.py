"""Who is calling, and so which ops and paths they may use."""

import os
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from g6.core.kernel import codes
from g6.core.kernel.config import configured_roots
from g6.core.kernel.own_files import OwnFiles, own_paths
from g6.core.kernel.results import Refusal
from g6.core.kernel.trust import Declared, Trust

_SCALARS = {str, int, float, bool, type(None)}


@dataclass(frozen=True)
class Policy:
    """Made by the person who starts G6, never from a request."""

    trusted: bool
    allowed: frozenset[str] = frozenset()
    """The sensitive ops an untrusted caller may run, each `component` or `component.op`."""
    given_roots: tuple[Path, ...] = ()
    honours_trust: bool = False
    """Whether the ops that the person has trusted with `g6 trust` may run too."""

    @classmethod
    def owner(cls, roots: Iterable[str | Path] = ()) -> Self:
        """For Python callers and the command line."""
        return cls(trusted=True, given_roots=tuple(map(Path, roots)))

    @classmethod
    def mcp(cls, roots: Iterable[str | Path] = ()) -> Self:
        """For an MCP client: only what `G6_MCP_SENSITIVE` or `g6 trust` allows, only under the roots."""
        names = os.environ.get("G6_MCP_SENSITIVE", "").split(",")
        allowed = frozenset(name.strip() for name in names if name.strip())
        return cls(trusted=False, allowed=allowed, given_roots=tuple(map(Path, roots)), honours_trust=True)

    @cached_property
    def roots(self) -> tuple[Path, ...]:
        """The given roots, then those in `G6_CODE_CONFIG`, with links resolved."""
        return tuple(Path(os.path.realpath(root)) for root in (*self.given_roots, *configured_roots()))

    def allows(self, component: str, op: str) -> bool:
        """Whether this caller may run the op even if it is sensitive."""
        return self.trusted or component in self.allowed or f"{component}.{op}" in self.allowed

    def permits(self, component: str, op: Declared) -> bool:
        """Whether this caller may run the op. Trust is read each time, so that revoking it acts at once."""
        if not op.sensitive or self.allows(component, op.name):
            return True
        try:
            return self.honours_trust and Trust.load().covers(component, op)
        except Refusal:
            return False

    def confine(self, path: Path) -> Path:
        """The path with links resolved, which for an untrusted caller must lie under a root."""
        return self._resolve(path) if self.trusted else self.within_roots(path)

    def within_roots(self, path: Path) -> Path:
        """The path with links resolved, which must lie under a root whoever is calling."""
        resolved = self._resolve(path)
        holders = [root for root in self.roots if resolved.is_relative_to(root)]
        if holders and not self.trusted and resolved in self.withheld(resolved):
            raise Refusal(codes.PATH_OUTSIDE_ROOTS, f"{path} holds G6's own keys or settings.")
        if holders:
            return resolved
        roots = ", ".join(map(str, self.roots)) or "none is declared"
        raise Refusal(
            codes.PATH_OUTSIDE_ROOTS,
            f"{path} is not under a root ({roots}).",
            "The person who runs G6 declares roots with `--root DIR` or in the `G6_CODE_CONFIG` file.",
        )

    def withheld(self, folder: Path) -> OwnFiles:
        """What a walk of a confined folder must pass over, whoever is calling: G6's own keys and settings.

        Ask it about each file and subfolder, by absolute path, and `confine` each link before following it.
        """
        opened = [folder] if self.trusted else [root for root in self.roots if folder.is_relative_to(root)]
        return OwnFiles(own_paths(opened))

    def confine_all(self, value: Any) -> Any:
        """Validated parameters with every path in them, at any depth, confined."""
        if type(value) in _SCALARS:
            return value
        if isinstance(value, Path):
            return self.confine(value)
        if isinstance(value, BaseModel):
            return value.model_copy(update=self._changed(iter(value)))
        if isinstance(value, dict):
            return {self.confine_all(key): self.confine_all(item) for key, item in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            members = ((field.name, getattr(value, field.name)) for field in fields(value))
            return replace(value, **self._changed(members))
        if isinstance(value, list | tuple | set | frozenset | deque):
            make = getattr(value, "_make", type(value))
            return make(map(self.confine_all, value))
        return value

    def _changed(self, members: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        # Updating only these keeps the model's record of which fields the caller set.
        return {name: new for name, old in members if (new := self.confine_all(old)) != old}

    def _resolve(self, path: Path) -> Path:
        # An MCP host starts the server in any folder it likes, so the first root is the only sure base.
        base = self.roots[0] if not self.trusted and self.roots else Path()
        return Path(os.path.realpath(base / path))
