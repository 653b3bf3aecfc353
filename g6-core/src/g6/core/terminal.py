"""What every `g6` command shares: options, rendering, progress and exit statuses."""

from g6.core.faces.terminal import (
    finish,
    json_option,
    print_diff,
    print_table,
    printable,
    progress_call,
    root_option,
    run_command,
)
from g6.core.kernel.blocks import answer

__all__ = [
    "answer",
    "finish",
    "json_option",
    "print_diff",
    "print_table",
    "printable",
    "progress_call",
    "root_option",
    "run_command",
]
