"""The entry point."""

from g6.core import hookimpl


@hookimpl
def g6_task_generators() -> list[type]:
    from g6_synth_postgres.composed.generator import PgComposed
    from g6_synth_postgres.generators import GENERATORS

    return [*GENERATORS, PgComposed]


@hookimpl
def g6_task_services() -> list[object]:
    from g6_synth_postgres.service import Postgres

    return [Postgres()]
