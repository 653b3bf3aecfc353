"""Which Python runs a project's tests."""

import sys
from pathlib import Path

from g6.core.kernel.policy import Policy
from g6.core.kernel.results import Refusal

_USUAL_NAMES = (".venv", "venv", "env")


def choose_python(root: Path, given: Path | None, policy: Policy, unusable: str) -> Path:
    """The Python of `given`, or else of the project's own environment, or else G6's.

    `given` is an environment or its interpreter. Refuses with the code `unusable` if it is neither.
    """
    found = (root / name for name in _USUAL_NAMES if (root / name / "pyvenv.cfg").is_file())
    given = given or next(found, None)
    if given is None:
        return Path(sys.executable)
    # An environment's interpreter is a link that must not be followed, so its folder is what is confined.
    is_program = given.name.lower().startswith(("python", "pypy")) and not given.is_dir()
    python = policy.confine(given.parent) / given.name if is_program else policy.confine(given) / "bin/python"
    # Whatever these links lead to becomes readable, and the project chose them.
    if not python.is_file() or not python.resolve().name.lower().startswith(("python", "pypy")):
        raise Refusal(
            unusable,
            f"{given} is not a working environment: {python} is missing or is not Python.",
            "Create it again, or name another.",
        )
    return python
