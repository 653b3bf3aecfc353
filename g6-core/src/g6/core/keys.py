"""The person's model settings and provider keys. Nothing here writes to the environment,
so a key kept in a file never reaches a child process."""

from g6.core.kernel.home import g6_home
from g6.core.kernel.keys import Settings, load_settings, settings_file

__all__ = ["Settings", "g6_home", "load_settings", "settings_file"]
