"""Reading people's files with clear refusals, and writing whole or not at all."""

from g6.core.kernel.files import (
    parse_json,
    read_bytes,
    read_json,
    read_text,
    require_vacant,
    staged_directory,
    write_atomically,
)

__all__ = [
    "parse_json",
    "read_bytes",
    "read_json",
    "read_text",
    "require_vacant",
    "staged_directory",
    "write_atomically",
]
