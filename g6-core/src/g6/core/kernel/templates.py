"""What a member gives `g6 plugin new` to start a plugin from."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PluginTemplate:
    kind: str
    folder: Path
    """Holds `plugin.py`, other modules and `test_*.py`. `sample_name` is replaced, in any case style."""
    requires: str
    """The distribution that a plugin of this kind depends on."""
