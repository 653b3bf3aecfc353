"""Where G6 keeps the person's settings, journals and ledger."""

import os
from pathlib import Path

HOME_SETTING = "G6_HOME"


def g6_home() -> Path:
    """`~/.g6`, or the folder that `G6_HOME` names."""
    return home_from(os.environ.get(HOME_SETTING))


def home_from(setting: str | None) -> Path:
    return Path(setting or "~/.g6").expanduser()
