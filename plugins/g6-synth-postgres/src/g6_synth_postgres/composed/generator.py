"""The `pg_composed` generator. The parts are imported on use, since every run lists the generators."""

from random import Random

from g6_synth_postgres.blueprint import PostgresBlueprint
from g6_synth_postgres.generators.base import PostgresGenerator
from synth.content import Content
from synth.generators import BlueprintGenerator


class PgComposed(BlueprintGenerator):
    """Carry out a chain of steps, drawn from parts, on the tables of a drawn world."""

    service = "postgres"
    category = "composed"

    @classmethod
    def task_id(cls) -> str:
        return PostgresGenerator.task_id()

    def blueprint(self, llm: Content, rng: Random) -> PostgresBlueprint:
        from g6_synth_postgres.composed.blueprints import composed_blueprint

        return composed_blueprint(self.difficulty, llm, rng)
