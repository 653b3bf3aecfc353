"""A digest of the code behind an op, by which a reading tells that it has changed."""

import hashlib
import inspect
from functools import cache
from pathlib import Path

from g6.navigator.catalog import Target


def code_digest(target: Target) -> str | None:
    """Covers the whole package that declares the op, since an op's work is seldom in its own file."""
    module = inspect.getmodule(target.declared.handler) if target.declared else None
    if not (file := getattr(module, "__file__", None)):
        return None
    top = Path(file)
    while (top.parent / "__init__.py").is_file():
        top = top.parent
    return _digest_of(top)


@cache
def _digest_of(top: Path) -> str:
    digest = hashlib.sha256()
    files = filter(Path.is_file, [top, *top.rglob("*.py")])
    for name in sorted(file.relative_to(top).as_posix() for file in files):
        # A checkout on Windows may have other line endings.
        source = (top / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(f"{name}\0{len(source)}\0".encode() + source)
    return digest.hexdigest()
