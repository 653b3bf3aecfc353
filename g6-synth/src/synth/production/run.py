"""One run: chooses the slots, has them made, and publishes them in order."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, cycle, islice
from typing import Any

from g6.core import Call, G6Error, Refusal, codes
from g6.core.suggest import did_you_mean
from synth.generating.base import TaskGenerator
from synth.generating.registry import REGISTRY
from synth.llm import ContentModel
from synth.order import Order, Summary
from synth.production import shards, workers
from synth.production.folders import Folders
from synth.production.tally import Tally
from synth.production.tasks import Receipt, Recipe, Slot, TaskFiles, make_task, open_services
from synth.service.base import ENVIRONMENTS
from synth.service.registry import installed_services

_MODEL_THREADS = 8
_CATEGORY_ID = re.compile(r"synth_(.+)_([0-9]+)")

Made = tuple[list[Receipt], Any]


def produce(order: Order, call: Call) -> Summary:
    generators = chosen_generators(order.types)
    _check_difficulty(generators, order)
    _check_solutions_folder(order)
    for folder in [ENVIRONMENTS, "shards", *(f"tasks/{each.service}/standard" for each in generators)]:
        call.policy.confine(order.out / folder)
    model = ContentModel(order.model) if order.use_llm else None
    recipe = Recipe(order.seed, order.difficulty, model, keep_solved=order.solutions is not None)
    folders = Folders(order.out.resolve(), order.solutions and order.solutions.resolve())
    tally = Tally(order)
    with ExitStack() as stack:
        handles = None if order.scheduler else stack.enter_context(open_services(generators))
        stack.enter_context(folders.claimed(call))
        archive = shards.Shards(folders.out)
        slots = _slots(generators, order.n, chain(folders.names_taken(), archive.names_taken()))
        pack, publish = _delivery(order, folders, archive)
        made = _dispatch(order, recipe, partial(_make_batch, recipe, handles, pack), slots, call)
        for receipts, packed in stack.enter_context(closing(made)):
            publish(packed)
            tally.add(receipts)
            call.progress(tally.written, order.n, "Generating")
    return tally.summary()


def chosen_generators(types: Sequence[str] | None) -> list[type[TaskGenerator]]:
    if types is None:
        defaults = {name for name, service in installed_services().items() if service.is_default}
        return [each for each in REGISTRY.values() if each.service in defaults and not each.only_when_named]
    for key in types:
        if key not in REGISTRY:
            raise Refusal(
                codes.INPUT_VALIDATION,
                f"There is no generator `{key}`.{did_you_mean(key, REGISTRY)}",
                f"The generators are: {', '.join(REGISTRY)}. `g6 doctor` lists plugins that failed to load.",
            )
    return [REGISTRY[key] for key in types]


def _check_difficulty(generators: Sequence[type[TaskGenerator]], order: Order) -> None:
    for generator in generators:
        if order.difficulty not in generator.difficulties:
            able = [key for key, each in REGISTRY.items() if order.difficulty in each.difficulties]
            raise Refusal(
                codes.INPUT_VALIDATION,
                f"The generator `{generator.key}` has no `{order.difficulty}` level.",
                f"Name one that has with --types: {', '.join(able)}.",
            )


def _check_solutions_folder(order: Order) -> None:
    if not order.solutions:
        return
    if order.shard_size:
        raise G6Error(
            codes.INPUT_VALIDATION, "Shards hold no solved copies; each task has its `solution.json`."
        )
    for folder in (order.out / ENVIRONMENTS, order.out / "tasks"):
        if order.solutions.resolve().is_relative_to(folder.resolve()):
            raise G6Error(
                codes.INPUT_VALIDATION,
                f"Solved copies can't go in {folder}, where they would pass for part of a task.",
            )


def _slots(generators: Sequence[type[TaskGenerator]], count: int, taken: Iterable[str]) -> Iterator[Slot]:
    """The generators in turn, each numbered on from the highest number that it has here."""
    last: dict[str, int] = {}
    for found in filter(None, map(_CATEGORY_ID.fullmatch, taken)):
        last[found[1]] = max(last.get(found[1], 0), int(found[2]))
    for generator in islice(cycle(generators), count):
        last[generator.key] = last.get(generator.key, 0) + 1
        yield Slot(generator, last[generator.key])


def _delivery(
    order: Order, folders: Folders, archive: shards.Shards
) -> tuple[Callable[[Iterable[TaskFiles]], Any], Callable[[Any], None]]:
    """The function with which a worker stages or packs tasks, and the one that then publishes them."""
    if order.shard_size:
        return shards.pack, archive.publish
    if order.scheduler:
        # A cluster's workers may not share this disk.
        return list, lambda tasks: folders.publish(folders.stage(tasks))
    return folders.stage, folders.publish


def _dispatch(
    order: Order, recipe: Recipe, work: Callable[[list[Slot]], Made], slots: Iterator[Slot], call: Call
) -> Generator[Made, None, None]:
    def batches(size: int) -> Iterator[list[Slot]]:
        return iter(lambda: list(islice(slots, order.shard_size or size)), [])

    if order.scheduler:
        return workers.on_cluster(work, batches(min(50, order.n // 20 + 1)), order.scheduler, call)
    if recipe.model and not recipe.model.unavailable:
        # The time goes in waiting for the model.
        return workers.in_threads(work, batches(1), max(order.jobs, _MODEL_THREADS), call, recipe.model.stop)
    if order.jobs > 1:
        size = min(16, order.n // (4 * order.jobs) + 1)
        return workers.in_processes(work, batches(size), min(order.jobs, order.n), call)
    return workers.here(work, batches(1))


def _make_batch(
    recipe: Recipe,
    handles: Mapping[str, Any] | None,
    pack: Callable[[Iterable[TaskFiles]], Any],
    slots: list[Slot],
) -> Made:
    """Stops at the first slot that gives no task, so that the numbering has no gap."""
    receipts, tasks = [], []
    with ExitStack() as stack:
        handles = handles or stack.enter_context(open_services([slot.generator for slot in slots]))
        for slot in slots:
            receipt, task = make_task(recipe, slot, handles)
            receipts.append(receipt)
            if task is None:
                break
            tasks.append(task)
    return receipts, pack(tasks)
