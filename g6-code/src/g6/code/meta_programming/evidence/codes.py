"""The codes that testing an edit can give."""

from g6.core import Code

EDIT_TESTED = Code(
    "G6_E_EDIT_TESTED",
    "The project's tests reach the edit and still pass, which shows only what they assert.",
)
EDIT_UNTESTED = Code(
    "G6_E_EDIT_UNTESTED", "The edit passed its structural checks, but no test reaches it. That is not a pass."
)
EDIT_BREAKS_TESTS = Code(
    "G6_E_EDIT_BREAKS_TESTS", "A test that passed before the edit now fails, or is gone."
)
EDIT_TESTS_DID_NOT_RUN = Code(
    "G6_E_EDIT_TESTS_DID_NOT_RUN", "The project's tests could not be run on a copy of it, or did not finish."
)
