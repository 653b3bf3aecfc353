"""The person's model settings and provider keys. Nothing here writes to the environment,
so a key kept in a file never reaches a child process."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from g6.core.kernel import codes
from g6.core.kernel.files import read_text
from g6.core.kernel.home import g6_home
from g6.core.kernel.results import Refusal

_MAX_FILE_BYTES = 1_000_000
_SECRET_NAME = re.compile(r"(KEY|KEY_ID|TOKEN|SECRET|PASSWORD)$")
# Local servers take stand-ins such as "none", and hiding those would garble ordinary words.
_SHORTEST_SECRET = 8
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+(?=@)")


class Settings:
    """Named values from several sources, of which the first to give a value wins."""

    def __init__(self, *sources: Mapping[str, str | None]) -> None:
        self._sources = [
            {name.upper(): value.strip() for name, value in source.items() if value and value.strip()}
            for source in sources
        ]

    def get(self, *names: str) -> str | None:
        """The value of any of `names`, from the first source that has one."""
        for source in self._sources:
            for name in names:
                if name in source:
                    return source[name]
        return None

    def redact(self, text: str) -> str:
        """`text` without any key from any source, and without credentials in URLs."""
        secrets = {
            value
            for source in self._sources
            for name, value in source.items()
            if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
        }
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, "[redacted]")
        return _URL_CREDENTIALS.sub("[redacted]", text)


def settings_file() -> Path:
    return g6_home() / ".env"


def holds_secret(name: str, value: str) -> bool:
    return bool(_SECRET_NAME.search(name) or _URL_CREDENTIALS.search(value))


def load_settings(*files: Path) -> Settings:
    """The environment, then each of the dotenv `files` that exists, then the person's own file."""
    existing = [path for path in (*files, settings_file()) if path.is_file()]
    return Settings(os.environ, *map(_read_dotenv, existing))


def _read_dotenv(path: Path) -> Mapping[str, str | None]:
    text = read_text(path, limit=_MAX_FILE_BYTES)
    for binding in parse_stream(io.StringIO(text)):
        # A dropped G6_API_BASE would send a local server's calls to a provider.
        if binding.error or (binding.key and binding.value is None and not binding.key.isidentifier()):
            written = binding.original.string
            line = binding.original.line + written[: -len(written.lstrip())].count("\n")
            # The line may hold a key, so it is not quoted.
            raise Refusal(
                codes.CONFIG_INVALID,
                f"{path}, line {line}, is not `NAME=value`.",
                "Look for a missing `=` or an unclosed quote.",
            )
    return dotenv_values(stream=io.StringIO(text))
