"""Calls with known answers, for each op. None uses a model or the network."""

from g6.code.adapt_library_synthesizer import codes
from g6.core import Case
from g6.core.codes import DESTINATION_NOT_EMPTY, PATH_OUTSIDE_ROOTS

SPEC = {"name": "sum_values", "steps": ["Add the values together."]}
EXAMPLES = [{"function": "sum_values", "args": [[4, -1, 7]], "expected": 10}]
FILES = {"implementation.py": "def sum_values(values):\n    return sum(values)\n"}
_WRONG_FILES = {"implementation.py": "def sum_values(values):\n    return sum(map(abs, values))\n"}
_PREVIEWED = {"dry_run": True}

CAPABILITIES = [
    Case({}, expect={"limits": {"files": 200}}),
    Case({"kind": "python_module"}, expect={"kinds": ["python_module"]}),
    Case({"kind": "no_such_kind"}, refuses=codes.UNKNOWN_KIND),
]
FETCH = [
    Case({"url": "https://arxiv.org/abs/1412.6980"}, expect=_PREVIEWED),
    Case({"url": "https://www.rfc-editor.org/rfc/rfc4648.txt"}, expect=_PREVIEWED),
    Case({"url": "https://arxiv.org.example/abs/1412.6980"}, refuses="G6_E_HTTP_NOT_ALLOWED"),
]
READ = [
    Case({"path": "paper.txt"}, files={"paper.txt": "Add them."}, expect={"paper_text": "Add them."}),
    Case(
        {"path": "a.html"}, files={"a.html": "2<sup>8</sup>"}, expect={"paper_text": "2^{8}", "last_page": 1}
    ),
    Case({"path": "paper.txt"}, files={"paper.txt": " "}, refuses=codes.PAPER_UNREADABLE),
]
EXTRACT = [
    Case({"paper_text": "Add the values together."}, expect=_PREVIEWED),
    Case({"paper_text": "Keep the larger value.", "name": "maximum"}, expect=_PREVIEWED),
    Case({"paper_text": " "}, refuses=codes.PAPER_UNREADABLE),
]
BUILD = [
    Case({"spec": SPEC, "examples": EXAMPLES}, expect=_PREVIEWED),
    Case({"spec": SPEC, "examples": EXAMPLES, "repair_rounds": 2}, expect=_PREVIEWED),
    Case({"spec": SPEC, "dry_run": False}, refuses=codes.NO_ORACLE),
    Case({"spec": {"name": "sum_values"}, "examples": EXAMPLES}, refuses=codes.BAD_SPEC),
]
CHECK = [
    Case({"files": FILES, "examples": EXAMPLES}, expect=_PREVIEWED),
    Case({"files": FILES, "examples": EXAMPLES, "dry_run": False}, expect={"examples": {"passed": 1}}),
    Case({"files": _WRONG_FILES, "examples": EXAMPLES, "dry_run": False}, refuses=codes.EXAMPLE_FAILED),
    Case({"files": FILES, "dry_run": False}, refuses=codes.NO_ORACLE),
]
_TO_PACKAGE = {"files": FILES, "examples": EXAMPLES, "name": "sum_values", "destination": "new"}
PACKAGE = [
    Case(_TO_PACKAGE, expect=_PREVIEWED),
    Case(_TO_PACKAGE | {"dry_run": False}, expect={"passed": True}),
    Case(_TO_PACKAGE | {"files": _WRONG_FILES, "dry_run": False}, refuses=codes.EXAMPLE_FAILED),
]
WRITE = [
    Case({"files": FILES, "destination": "new"}, expect=_PREVIEWED),
    Case({"files": FILES, "destination": "new", "dry_run": False}, expect={"written": list(FILES)}),
    Case({"files": {"../a.py": ""}, "destination": "new"}, refuses=codes.BAD_FILES),
    Case({"files": FILES, "destination": "../new"}, refuses=PATH_OUTSIDE_ROOTS),
    Case({"files": FILES, "destination": "used"}, files={"used/a.txt": ""}, refuses=DESTINATION_NOT_EMPTY),
]
