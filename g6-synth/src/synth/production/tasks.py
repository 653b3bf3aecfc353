"""Makes the task for one slot. The bytes depend on the recipe and the slot alone, not on who asks."""

import errno
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from g6.core import G6Error
from synth.blueprint import Discard
from synth.content import Content
from synth.generating.base import Difficulty, TaskGenerator
from synth.llm import ContentModel
from synth.selfcheck import Draft
from synth.tree import Tree

ATTEMPTS = 10
_ATTEMPTS_WITH_A_MODEL = 2
META_FORMAT = 1
# The day this format was fixed. The day of the run would make the bytes differ between runs.
_CREATED_AT = "2026-12-25"
_LEVELS = {"easy": "L1", "standard": "L2", "hard": "L3", "expert": "L3"}
_MACHINE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EMFILE, errno.EIO}


class Recipe(NamedTuple):
    seed: int
    difficulty: Difficulty
    model: ContentModel | None
    keep_solved: bool


class Slot(NamedTuple):
    generator: type[TaskGenerator]
    number: int

    @property
    def category_id(self) -> str:
        return f"synth_{self.generator.key}_{self.number:02d}"

    @property
    def category_path(self) -> str:
        return f"tasks/{self.generator.service}/standard/{self.category_id}"


@dataclass(frozen=True)
class Receipt:
    """What the summary needs to know of a slot."""

    slot: Slot
    discards: tuple[str, ...]
    failure: str | None = None
    """Why the last attempt was discarded, if all were."""
    fingerprint: str = ""
    wrong_rejected: int = 0
    valid_accepted: int = 0
    fallback: str | None = None
    warnings: tuple[str, ...] = ()


class TaskFiles(NamedTuple):
    slot: Slot
    category: Tree
    """The category's folder under `tasks/`, which holds the one task."""
    environment: Tree | None
    solved: Tree | None


@contextmanager
def open_services(generators: Sequence[type[TaskGenerator]]) -> Iterator[dict[str, Any]]:
    """A handle for each service that these generators use."""
    one_of_each = {generator.service: generator for generator in generators}
    with ExitStack() as stack:
        yield {service: stack.enter_context(each.open_service()) for service, each in one_of_each.items()}


def make_task(recipe: Recipe, slot: Slot, handles: Mapping[str, Any]) -> tuple[Receipt, TaskFiles | None]:
    discards: list[Discard] = []
    for attempt in range(ATTEMPTS):
        seed = f"{recipe.seed}/{slot.generator.key}/{recipe.difficulty}/{slot.number}/{attempt}"
        content = Content(Random(f"{seed}/content"), recipe.model)
        if attempt >= _ATTEMPTS_WITH_A_MODEL:
            content.stay_offline("The model's text gave no task that passes the self-check.")
        try:
            draft = _draft(slot.generator, recipe.difficulty, content, Random(seed), handles)
        except Discard as discard:
            discards.append(discard)
            continue
        provenance = content.provenance()
        files = {**draft.files, "meta.json": _meta(recipe, slot, draft, attempt, provenance)}
        category = {f"{slot.generator.task_id()}/{name}": text.encode() for name, text in files.items()}
        receipt = Receipt(
            slot,
            tuple(discard.reason for discard in discards),
            fingerprint=draft.fingerprint,
            wrong_rejected=draft.wrong_rejected,
            valid_accepted=draft.valid_accepted,
            fallback=provenance["fallback"],
            warnings=draft.warnings,
        )
        solved = draft.solved if recipe.keep_solved else None
        return receipt, TaskFiles(slot, Tree().with_files(category), draft.environment, solved)
    return Receipt(slot, tuple(discard.reason for discard in discards), failure=str(discards[-1])), None


def _draft(
    generator: type[TaskGenerator],
    difficulty: Difficulty,
    content: Content,
    rng: Random,
    handles: Mapping[str, Any],
) -> Draft:
    try:
        return generator.at(difficulty).draft(content, rng, handles[generator.service])
    except (Discard, G6Error):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
            raise
        raise Discard(f"the generator raised {type(error).__name__}", str(error)) from error


def _meta(recipe: Recipe, slot: Slot, draft: Draft, attempt: int, provenance: Mapping[str, Any]) -> str:
    generator = slot.generator
    meta = {
        "task_id": generator.task_id(),
        "task_name": generator.key.replace("_", " ").title(),
        "category_id": slot.category_id,
        "category_name": slot.category_id.replace("_", " ").title(),
        "description": generator.summary(),
        "author": "g6-synth",
        "created_at": _CREATED_AT,
        "difficulty": _LEVELS[recipe.difficulty],
        "tags": ["synthetic", generator.category, generator.strategy],
        "mcp": [generator.service],
        "meta_data": {
            "stateType": "text",
            "stateContent": draft.state,
            "stateUrl": None,
            "stateOriginalUrl": None,
        },
        "synth": {
            "format": META_FORMAT,
            "generator": generator.key,
            "difficulty": recipe.difficulty,
            "seed": recipe.seed,
            "attempt": attempt,
            "content": provenance,
            "environment_sha256": draft.fingerprint,
            "self_check": {"wrong_rejected": draft.wrong_rejected, "valid_accepted": draft.valid_accepted},
            **draft.meta,
        },
    }
    return json.dumps(meta, indent=2) + "\n"
