"""The bridge's codes."""

from g6.core import Code

TOOL_ANSWERED = Code("G6_E_BRIDGE_ANSWERED", "Another server's tool answered. G6 did not check what it did.")
TOOL_FAILED = Code("G6_E_BRIDGE_TOOL_FAILED", "Another server's tool reported an error.")
NO_ANSWER = Code("G6_E_BRIDGE_NO_ANSWER", "Another server's tool gave no usable answer, and may have acted.")
REPLY_MISFITS = Code(
    "G6_E_BRIDGE_REPLY_MISFITS",
    "Another server's tool ran, and its reply does not fit its own output schema.",
)
