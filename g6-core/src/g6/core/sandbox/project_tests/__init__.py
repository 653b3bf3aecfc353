"""Runs a project's own tests on its own interpreter, where it lies or in a writable copy."""

from g6.core.sandbox.project_tests.environment import choose_python
from g6.core.sandbox.project_tests.node_ids import file_of, is_in_project, normal_node_id
from g6.core.sandbox.project_tests.running import SuiteRequest, run_suite

__all__ = ["SuiteRequest", "choose_python", "file_of", "is_in_project", "normal_node_id", "run_suite"]
