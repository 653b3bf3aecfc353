"""The navigator's codes."""

from g6.core import Code

STATIC_CHECK = Code("G6_E_NAV_STATIC_CHECK", "The plan is statically consistent. Nothing ran.")
EMPTY_PLAN = Code("G6_E_NAV_EMPTY_PLAN", "The plan has no steps.")
STEP_MALFORMED = Code(
    "G6_E_NAV_STEP_MALFORMED", "The plan is not a list of steps that name only `component`, `op` and `args`."
)
PLAN_TOO_LARGE = Code("G6_E_NAV_PLAN_TOO_LARGE", "The plan is past a limit on its size or nesting.")
PLAN_UNREADABLE = Code("G6_E_NAV_PLAN_UNREADABLE", "The plan file is not valid JSON or YAML.")
UNKNOWN_OP = Code("G6_E_NAV_UNKNOWN_OP", "The step names an op that its component does not have.")
NOT_CLEARED = Code("G6_E_OP_NOT_CLEARED", "The op is class A0: no reading clears its current contract.")
ACTS_BELOW_A2 = Code(
    "G6_E_OP_ACTS_BELOW_A2", "The op acts, or declares no side effect, and is below class A2."
)
EFFECT_OVER_BUDGET = Code(
    "G6_E_NAV_EFFECT_OVER_BUDGET", "The op's side effect is undeclared or past `max_effect`."
)
BAD_REFERENCE = Code(
    "G6_E_NAV_BAD_REFERENCE",
    "A `$from` is malformed or names no earlier step, or a plan reads a key that a reply lacks.",
)
TYPE_MISMATCH = Code(
    "G6_E_NAV_TYPE_MISMATCH", "A `$from`, or a value in a script, has a type that can't fit its use."
)
SCRIPT_INVALID = Code(
    "G6_E_NAV_SCRIPT_INVALID", "The script has a syntax error, an unknown name, or Python that Monty lacks."
)
HIDDEN_CALL = Code("G6_E_NAV_HIDDEN_CALL", "The script could reach an op in a way that the check can't see.")
OUTSIDE_SCRIPT = Code(
    "G6_E_NAV_OUTSIDE_SCRIPT", "The script asks for a file, the clock, chance or the environment, not an op."
)
UNPROVED = Code("G6_E_NAV_UNPROVED", "This can be known only during the run, and is checked then.")

NO_EXECUTOR = Code("G6_E_NAV_NO_EXECUTOR", "The plan passed, but nothing ran, since no executor was given.")
STEP_FAILED = Code("G6_E_NAV_STEP_FAILED", "A step raised or refused, and the steps after it did not run.")
SCRIPT_FAILED = Code("G6_E_NAV_SCRIPT_FAILED", "The script raised an exception that it did not catch.")
SCRIPT_LIMIT = Code("G6_E_NAV_SCRIPT_LIMIT", "The script passed its bound on time, memory, calls or size.")
RAN_UNCHECKED = Code("G6_E_NAV_RAN_UNCHECKED", "Every step ran. The navigator did not check their results.")
OUTCOME_UNKNOWN = Code(
    "G6_E_NAV_OUTCOME_UNKNOWN", "The journal shows that a step which acts started, but not how it ended."
)
JOURNAL_UNUSABLE = Code(
    "G6_E_NAV_JOURNAL_UNUSABLE",
    "The journal is damaged, in use, not writable, or the record of another plan.",
)

CARD = Code("G6_E_NAV_CARD", "One op's card, from its declaration. The op did not run.")
AUTHORITY_READ = Code("G6_E_NAV_AUTHORITY_READ", "The authority class of each op, and what it rests on.")
CASE_FAILED = Code("G6_E_NAV_CASE_FAILED", "An op failed one of its declared cases, so it is class A0.")
READING_UNREADABLE = Code(
    "G6_E_NAV_READING_UNREADABLE", "The authority file is damaged or of an unknown version."
)
