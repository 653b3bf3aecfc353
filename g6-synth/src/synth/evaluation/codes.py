"""How solving, running, reporting, exporting and auditing can end."""

from g6.core import Code

SOLVED = Code("G6_E_SYNTH_SOLVED", "Every task was solved through the real server, and its verifier passed.")
SCORED = Code("G6_E_SYNTH_SCORED", "Every attempt was scored by its task's verifier.")
REPORTED = Code("G6_E_SYNTH_REPORTED", "Verdicts or scores were read from saved attempts.")
EXPORTED = Code("G6_E_SYNTH_EXPORTED", "Trajectories or tasks were written for a trainer.")
AUDITED = Code("G6_E_SYNTH_AUDITED", "Each verifier rejected every wrong answer that was tried.")

NO_TASKS = Code("G6_E_SYNTH_NO_TASKS", "No task was found, or none matches the selection.")
NO_RESULTS = Code("G6_E_SYNTH_NO_RESULTS", "No saved attempt was found, or none fits the selection.")
DAMAGED_RESULT = Code(
    "G6_E_SYNTH_DAMAGED_RESULT", "A saved trajectory or verdict is not in MCPMark's format."
)
STALE_RESULTS = Code(
    "G6_E_SYNTH_STALE_RESULTS", "The experiment holds attempts with other settings, or at a changed task."
)
UNSOLVED = Code(
    "G6_E_SYNTH_UNSOLVED", "A task has no known solution, or the agent's tools can't carry it out."
)
UNSCORED = Code("G6_E_SYNTH_UNSCORED", "A provider or server failed, so some attempts have no verdict.")
TEMPLATE_UNUSABLE = Code("G6_E_SYNTH_TEMPLATE_UNUSABLE", "The chat template can't be loaded.")
TEMPLATE_LOSES = Code(
    "G6_E_SYNTH_TEMPLATE_LOSES", "The chat template fails on a row, or drops one of its calls or results."
)
SOLUTION_REJECTED = Code("G6_E_SYNTH_SOLUTION_REJECTED", "The verifier rejects the copy given as solved.")
VERIFIER_WRONG = Code(
    "G6_E_SYNTH_VERIFIER_WRONG", "A verifier passed a wrong answer or rejected a valid one."
)
