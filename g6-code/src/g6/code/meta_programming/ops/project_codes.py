"""The codes that only project-wide ops give."""

from g6.core import Code

UNCERTAIN_USES = Code(
    "G6_E_SYNTAX_UNCERTAIN_USES",
    "Some uses may or may not be the symbol, and the caller must choose for them.",
)
