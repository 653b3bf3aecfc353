"""The `composed` generator. The parts are imported on use, since every run lists the generators."""

from random import Random

from synth.content import Content
from synth.generating.base import BlueprintGenerator
from synth.services.filesystem.blueprint import FilesystemBlueprint


class Composed(BlueprintGenerator):
    """Carry out a chain of steps, drawn from parts, on the records of a drawn world."""

    service = "filesystem"
    category = "composed"
    strategy = "planted"
    only_when_named = True
    difficulties = ("easy", "standard", "hard", "expert")

    def blueprint(self, llm: Content, rng: Random) -> FilesystemBlueprint:
        from synth.composing.blueprints import composed_blueprint

        return composed_blueprint(self.difficulty, llm, rng)
