"""Tasks as prompts alone, for trainers that make their own trajectories."""

from collections.abc import Sequence
from pathlib import Path

from synth.evaluation.prompts import prompt_rows
from synth.exporting.dataset import Export, Row, characters_in, write_dataset
from synth.exporting.splits import Origin, Splitter, held_out_in
from synth.service import Task


def export_prompts(tasks: Sequence[Task], folder: Path, splitter: Splitter) -> Export:
    """The same tasks and seed are split as their trajectories are."""
    placements = splitter.place([Origin.of(task) for task in tasks])
    rows = (
        Row(placement.split, fields, characters_in(fields["prompt"]))
        for fields, placement in zip(prompt_rows(tasks), placements, strict=True)
    )
    return write_dataset(
        rows, folder, "characters", rows_are="prompts", left_out={}, held_out=held_out_in(placements)
    )
