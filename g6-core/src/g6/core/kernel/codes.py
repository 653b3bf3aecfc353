"""Stable `G6_E_*` codes: the type, and those that core itself gives."""

import re
from typing import ClassVar, Self


class Code(str):
    """A code with its meaning. It compares, prints and serialises as the plain string."""

    defined: ClassVar[dict[str, "Code"]] = {}
    """Every code made so far in this process."""
    meaning: str

    def __new__(cls, name: str, meaning: str) -> Self:
        if not re.fullmatch(r"G6_E_[A-Z0-9_]+", name):
            raise ValueError(f"A code is `G6_E_` and then capitals, digits and underscores, not {name!r}.")
        code = super().__new__(cls, name)
        code.meaning = meaning
        cls.defined.setdefault(name, code)
        return code

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (str(self), self.meaning)


DRAFT = Code("G6_E_DRAFT", "The op finished. Nothing was checked beyond what the reply lists.")
DRY_RUN = Code("G6_E_DRY_RUN", "DRY RUN, not a pass: the op did not run, so nothing was tested or written.")
LISTED = Code("G6_E_LISTED", "Read from the installed plugins' declarations; no op ran.")

UNKNOWN_COMPONENT = Code("G6_E_UNKNOWN_COMPONENT", "No installed plugin has a component of that name.")
UNKNOWN_OP = Code("G6_E_UNKNOWN_OP", "The component has no op, or the server no tool, of that name.")
INPUT_VALIDATION = Code("G6_E_INPUT_VALIDATION", "The arguments don't fit the op's parameters.")

NOT_READ_ONLY = Code("G6_E_OP_NOT_READ_ONLY", "`g6_read` was given an op that does more than read.")
PAGE_EXPIRED = Code("G6_E_PAGE_EXPIRED", "This server no longer holds the reply that the cursor belongs to.")
NO_BLOCK = Code("G6_E_NO_BLOCK", "The component has no ops to invoke; its guide says how to use it.")
COMPONENT_UNLOADABLE = Code("G6_E_NAV_COMPONENT_UNLOADABLE", "The plugin is installed but failed to load.")
SENSITIVE_DENIED = Code("G6_E_SENSITIVE_COMPONENT_DENIED", "The op is sensitive and has not been allowed.")
PATH_OUTSIDE_ROOTS = Code("G6_E_PATH_OUTSIDE_ROOTS", "The path is not under a declared root.")
CONFIG_INVALID = Code("G6_E_CONFIG_INVALID", "A settings file can't be used as it is.")
EXTRA_MISSING = Code("G6_E_EXTRA_NOT_INSTALLED", "An optional package is needed; the reply has the command.")
FILE_UNREADABLE = Code("G6_E_FILE_UNREADABLE", "A file is missing, too large, or not in the expected format.")
FILE_SYSTEM_ERROR = Code("G6_E_FILE_SYSTEM_ERROR", "The operating system refused an operation.")
NO_INVERSE = Code("G6_E_NO_INVERSE", "The op declares no way to take a call back.")
UNDONE = Code("G6_E_UNDONE", "The op's inverse took the call back.")
TRUST_READ = Code("G6_E_TRUST_READ", "The ops that the person has trusted, and whether each still is.")
DESTINATION_NOT_EMPTY = Code(
    "G6_E_DESTINATION_NOT_EMPTY", "The destination exists and is not an empty folder."
)
PLUGIN_PROBLEMS = Code("G6_E_PLUGIN_PROBLEMS", "`g6 doctor` found a broken plugin or setting.")
CANCELLED = Code("G6_E_CANCELLED", "The caller cancelled the op.")
OP_CRASHED = Code("G6_E_OP_CRASHED", "The op raised an unexpected error, which is a fault of its plugin.")

WRONG_CALL = frozenset({UNKNOWN_COMPONENT, UNKNOWN_OP, INPUT_VALIDATION})
"""The call itself was wrong: `unwrap` raises, and the command line exits with 2."""
