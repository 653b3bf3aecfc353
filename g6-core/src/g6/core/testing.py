"""Conformance checks for a plugin's own tests."""

from g6.core.authoring.conformance import CaseRun, check_block, run_case

__all__ = ["CaseRun", "check_block", "run_case"]
