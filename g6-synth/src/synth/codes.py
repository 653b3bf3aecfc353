"""The codes that generating tasks, and any service, can give."""

from g6.core import Code

__all__ = ["DAMAGED_TASK", "SERVER_FAILED"]

GENERATED = Code("G6_E_SYNTH_GENERATED", "The tasks were written, and each verifier passed its self-check.")
SELF_CHECK_FAILED = Code(
    "G6_E_SYNTH_SELF_CHECK_FAILED", "A generator gave no task that passes the self-check."
)
WORKERS_FAILED = Code("G6_E_SYNTH_WORKERS_FAILED", "The cluster can't be reached, or its workers were lost.")

NO_SERVICE = Code("G6_E_SYNTH_NO_SERVICE", "No installed plugin supplies a task's service.")
DAMAGED_TASK = Code("G6_E_SYNTH_DAMAGED_TASK", "A task's metadata is wrong or its environment is missing.")
CLIENT_MISSING = Code(
    "G6_E_SYNTH_CLIENT_MISSING", "The `mcp` package, which talks to servers, is not installed, or is too old."
)
NODE_MISSING = Code("G6_E_SYNTH_NODE_MISSING", "Node.js or npm, which an MCP server needs, is missing.")
SERVER_FAILED = Code("G6_E_SYNTH_SERVER_FAILED", "An MCP server could not be installed, or stopped.")
VERIFIER_NOT_RUN = Code("G6_E_SYNTH_VERIFIER_NOT_RUN", "A verifier could not run, so there is no verdict.")
