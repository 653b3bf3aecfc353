"""A PostgreSQL task as a value, and the text of its scripts."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType

from g6_synth_postgres.scripts import furnishing, loading, verdict
from g6_synth_postgres.scripts.tables import Rules, Table
from synth.blueprint import Blueprint
from synth.inlining import inline_modules, render_constants


@dataclass(frozen=True, kw_only=True)
class PostgresBlueprint(Blueprint[Sequence[Table], str]):
    """The state is tables, each after those that it refers to. Each answer is SQL."""

    furnishings: str = ""
    """SQL for what else is there at the start, such as views, indexes and grants."""


def data_text(tables: Sequence[Table]) -> str:
    return render_constants({"DATA": list(tables)}) + "TABLES = load_tables(DATA)\n"


def preparer_text(blueprint: PostgresBlueprint) -> str:
    """`prepare_environment.py`."""
    data, prepare = data_text(blueprint.state), "prepare(TABLES.values())"
    if not blueprint.furnishings:
        return _script([loading], data, prepare)
    data += render_constants({"FURNISHINGS": blueprint.furnishings})
    return _script([loading, furnishing], data, f"{prepare} or furnish(FURNISHINGS)")


def verifier_text(verifier: ModuleType, tables: Sequence[Table], rules: Rules, *more: ModuleType) -> str:
    """`verify.py`, from a module that has `check(db, tables, rules)`. `more` are inlined too."""
    constants = data_text(tables) + render_constants({"RULES": rules})
    return _script([verdict, verifier, *more], constants, "print_verdict(check, TABLES, RULES)")


def _script(modules: Sequence[ModuleType], constants: str, call: str) -> str:
    return f'{inline_modules(*modules)}\n\n{constants}\nif __name__ == "__main__":\n    sys.exit({call})\n'
