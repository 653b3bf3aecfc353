"""Why a browser task can't be run."""

from g6.core import Code

CHROMIUM_MISSING = Code(
    "G6_E_BROWSER_MISSING", "Chromium or Playwright's server is not found, or can't start."
)
DAMAGED = Code("G6_E_BROWSER_DAMAGED_TASK", "A browser task's site or solution can't be read.")
STUCK = Code("G6_E_BROWSER_STUCK", "A browser task's solution needs something that its site doesn't show.")
NOT_SERVED = Code("G6_E_BROWSER_NOT_SERVED", "There is no site to serve, or the port is taken.")
