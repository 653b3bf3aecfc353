"""Turns a composition into a filesystem blueprint."""

import hashlib
from random import Random
from typing import Any

from synth.composing.archive import register_path
from synth.composing.catalogue import installed
from synth.composing.checking import expecting
from synth.composing.composition import Composition, compose
from synth.composing.levels import LEVELS
from synth.composing.narrating import narrate
from synth.content import Content
from synth.generating.base import Difficulty
from synth.services.filesystem.blueprint import FilesystemBlueprint
from synth.services.filesystem.loading import render_verifier
from synth.services.filesystem.reasoning import REASONING_FILE
from synth.tree import Tree


def composed_blueprint(difficulty: Difficulty, llm: Content, rng: Random) -> FilesystemBlueprint:
    composition = compose(LEVELS[difficulty], installed(), llm, rng)
    chain, archive = composition.chain, composition.archive
    state = Tree().with_files({path: text.encode() for path, text in sorted(composition.files.items())})
    solution = archive.changes(chain.answer, state)
    originals = {path: composition.files[path] for path in solution.writes if path in state.files}
    digests = {
        path: hashlib.sha256(data).hexdigest() for path, data in state.files.items() if path not in originals
    }
    rules = _rules(composition) | {"originals": originals}
    variants = chain.delivery.variants(chain.result.rows)
    return FilesystemBlueprint(
        state=state,
        description=composition.description,
        verifier=render_verifier(expecting, digests, sorted(state.folders), rules, *installed().verifiers),
        solution=solution,
        near_misses={name: archive.changes(each, state) for name, each in composition.near_misses.items()},
        valid_variants={name: archive.changes(each, state) for name, each in variants.items()},
        files={REASONING_FILE: narrate(composition).model_dump_json(indent=1) + "\n"},
        meta={"structure": composition.structure},
        looks_at=("contents",),
        verifier_runs="in_memory",
        sample=2,
        ground_rules=True,
    )


def _rules(composition: Composition) -> dict[str, Any]:
    """What the verifier is told. Where there is a handbook, it must find the clauses in force itself."""
    chain = composition.chain
    assignment = composition.assignment
    facts, calls = chain.facts, [*(link.step.call() for link in chain.links), chain.delivery.call()]
    return {
        "folder": facts.world.folder,
        "records": facts.world.records,
        "numbers": [name for name, kind in facts.table.columns.items() if kind == "number"],
        "registers": {name: register_path(name) for name in composition.registers},
        "repairs": [planting.mess.call() for planting in composition.plantings],
        "calls": calls[:1] if assignment else calls,
        "handbook": assignment
        and {
            "code": assignment.main.code,
            "source": assignment.source.code,
            "today": facts.today,
            "meanings": {each.code: each.procedure.meanings for each in (assignment.main, assignment.source)},
        },
    }
