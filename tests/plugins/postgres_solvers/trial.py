"""Puts a second solver to a task, in a transaction that is rolled back."""

import importlib
from random import Random

from g6_synth_postgres.blueprint import preparer_text
from g6_synth_postgres.server import session

from synth.content import Content
from synth.generators import REGISTRY


def blueprint_of(key, difficulty, seed):
    return REGISTRY[key].at(difficulty).blueprint(Content(Random(-seed)), Random(seed))


def fault_left_by_solver(key, blueprint, database):
    """What the verifier objects to once the solver has read the description and acted, or None."""
    preparer, verifier = {"__name__": "script"}, {"__name__": "script"}
    exec(preparer_text(blueprint), preparer)
    exec(blueprint.verifier, verifier)
    with session(database) as cursor:
        preparer["create_tables"](cursor, preparer["TABLES"].values())
        cursor.execute(blueprint.furnishings or "SELECT")
        importlib.import_module(f".{key}", __package__).solve(blueprint.description, cursor)
        db = verifier["Database"](cursor, "public")
        return verifier["find_fault"](db, verifier["check"], verifier["TABLES"], verifier["RULES"])
