"""The person's model settings and provider keys. Nothing here writes to the environment,
so a key kept in a file never reaches a child process."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values

from g6.core.kernel.files import read_text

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


def g6_home() -> Path:
    """`~/.g6`, or the folder that `G6_HOME` names."""
    return Path(os.environ.get("G6_HOME") or "~/.g6").expanduser()


def settings_file() -> Path:
    return g6_home() / ".env"


def holds_secret(name: str, value: str) -> bool:
    return bool(_SECRET_NAME.search(name) or _URL_CREDENTIALS.search(value))


def load_settings(*files: Path) -> Settings:
    """The environment, then each of the dotenv `files` that exists, then the person's own file."""
    existing = [path for path in (*files, settings_file()) if path.is_file()]
    return Settings(os.environ, *map(_read_dotenv, existing))


def _read_dotenv(path: Path) -> Mapping[str, str | None]:
    return dotenv_values(stream=io.StringIO(read_text(path, limit=_MAX_FILE_BYTES)))
