"""Examples and properties as people save them, read into the form that the ops take."""

import re
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.formats.records import MAX_BYTES, json_records, yaml_records
from g6.core import Refusal
from g6.core.codes import FILE_UNREADABLE
from g6.core.files import read_text

__all__ = ["MAX_BYTES", "read_examples", "read_properties"]

_YAML = (".yaml", ".yml")
_PROMPT = re.compile(r"^[ \t]*>>>", re.MULTILINE)


def read_examples(path: Path, function: str | None = None) -> list[Any]:
    """The format goes by the file's suffix. `function` is for the examples that name none."""
    examples = _examples_in(path)
    for index, example in enumerate(examples):
        if isinstance(example, dict) and example.keys().isdisjoint(("function", "run")):
            if function is None:
                advice = "Add `function` to it, or name one for the whole file (`--function`)."
                raise Refusal(codes.BAD_EXAMPLE, f"Example {index} of {path} names no `function`.", advice)
            examples[index] = example | {"function": function}
    return examples


def read_properties(path: Path) -> list[Any]:
    """An empty file is refused: the person asked for this check, and a pass would hide that it never ran."""
    suffix, text = path.suffix.lower(), _text_of(path)
    if suffix == ".py":
        from g6.code.adapt_library_synthesizer.formats.hypothesis_tests import properties_in

        properties = properties_in(text, path)
    else:
        properties = (yaml_records if suffix in _YAML else json_records)(text, path, "properties")
    if not properties:
        raise Refusal(
            codes.BAD_PROPERTY, f"{path} has no properties.", "Add one, or leave out `--properties`."
        )
    return properties


def _examples_in(path: Path) -> list[Any]:
    from g6.code.adapt_library_synthesizer.formats import doctests, tables

    suffix = path.suffix.lower()
    if suffix == ".npz":
        return tables.npz_examples(path)
    if suffix in (".npy", ".pt", ".pth", ".pkl", ".xlsx", ".xls", ".ods", ".mat", ".h5"):
        advice = "Save arrays with `numpy.savez`, as `.npz`, and a table as CSV."
        raise Refusal(FILE_UNREADABLE, f"G6 reads no examples from a {suffix} file such as {path}.", advice)
    text = _text_of(path)
    if suffix in _YAML:
        return yaml_records(text, path, "examples")
    if suffix in (".csv", ".tsv"):
        return tables.csv_examples(text, path)
    if suffix == ".py":
        return doctests.examples_in_docstrings(text, path)
    return doctests.examples_in(text, path) if _PROMPT.search(text) else json_records(text, path, "examples")


def _text_of(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", read_text(path, MAX_BYTES))
