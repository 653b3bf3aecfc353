"""pass@1, pass@k and pass^k, with intervals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean

from g6.core import Output
from synth.evaluation.results import Attempt, grouped

_Z = NormalDist().inv_cdf(0.975)
_DIFFICULTY_ORDER = {"easy": 0, "standard": 1, "hard": 2, "expert": 3}


class Rate(Output):
    """A mean over tasks, with its 95% interval."""

    value: float
    low: float
    high: float
    tasks: int

    def __str__(self) -> str:
        return f"{self.value:.1%} [{self.low:.0%}, {self.high:.0%}]"


class Scores(Output):
    """A rate is None when no task has enough scored attempts for it."""

    name: str
    tasks: int
    scored: int
    unscored: int
    pass_at_1: Rate | None
    pass_at_k: Rate | None
    pass_all_k: Rate | None


class ModelScores(Output):
    experiment: str
    model: str
    scripted: bool
    k: int
    overall: Scores
    by_generator: list[Scores]
    by_difficulty: list[Scores]
    by_part: list[Scores]
    """Of composed tasks alone, as is `by_chain_length`. A task counts under each of its parts."""
    by_chain_length: list[Scores]

    @property
    def title(self) -> str:
        kind = "Worked" if self.model.endswith("worked") else "Gold"
        name = f"{kind} trajectories (scripted, not a model)" if self.scripted else self.model
        return f"{name} in {self.experiment}"

    @property
    def tables(self) -> dict[str, list[Scores]]:
        """The rows of each table that has any, by its heading."""
        tables = {
            "generator": self.by_generator,
            "part": self.by_part,
            "chain length": self.by_chain_length,
            "difficulty": [*self.by_difficulty, self.overall],
        }
        return {heading: rows for heading, rows in tables.items() if rows}

    def columns(self, row: Scores) -> dict[str, Rate | None]:
        """A row's rates by heading. At k = 1 the three are the same."""
        rates = {"pass@1": row.pass_at_1}
        if self.k > 1:
            rates |= {f"pass@{self.k}": row.pass_at_k, f"pass^{self.k}": row.pass_all_k}
        return rates


def score_models(attempts: Iterable[Attempt], k: int | None = None) -> list[ModelScores]:
    """Scores for each model of each experiment. `k` defaults to the most attempts that any task has."""
    models = []
    for own in grouped(attempts, lambda attempt: f"{attempt.experiment}/{attempt.model}").values():
        draws = k or max(map(len, grouped(own, lambda attempt: attempt.task_identity).values()))
        generators = grouped(own, lambda attempt: attempt.generator)
        difficulties = grouped(own, lambda attempt: attempt.difficulty)
        levels = sorted(difficulties, key=lambda name: _DIFFICULTY_ORDER.get(name, len(_DIFFICULTY_ORDER)))
        parts, lengths = _by_structure(own)
        models.append(
            ModelScores(
                experiment=own[0].experiment,
                model=own[0].model,
                scripted=own[0].scripted,
                k=draws,
                overall=_scores("all tasks", own, draws),
                by_generator=[_scores(name, group, draws) for name, group in generators.items()],
                by_difficulty=[_scores(name, difficulties[name], draws) for name in levels],
                by_part=[_scores(name, parts[name], draws) for name in sorted(parts)],
                by_chain_length=[_scores(str(length), lengths[length], draws) for length in sorted(lengths)],
            )
        )
    return models


def _by_structure(attempts: Iterable[Attempt]) -> tuple[dict[str, list[Attempt]], dict[int, list[Attempt]]]:
    """The attempts at composed tasks, by part and by the number of parts."""
    parts, lengths = defaultdict(list), defaultdict(list)
    for attempt in attempts:
        if structure := attempt.structure:
            lengths[len(structure.chain)].append(attempt)
            for part in set(structure.chain):
                parts[part].append(attempt)
    return parts, lengths


def _scores(name: str, attempts: Sequence[Attempt], k: int) -> Scores:
    scored = [attempt for attempt in attempts if attempt.outcome != "unscored"]
    tallies = [
        (len(own), sum(attempt.outcome == "pass" for attempt in own))
        for own in grouped(scored, lambda attempt: attempt.task_identity).values()
    ]
    enough = [(tries, passes) for tries, passes in tallies if tries >= k]
    # The chance that k attempts drawn from a task's own hold at least one pass, or only passes.
    return Scores(
        name=name,
        tasks=len({attempt.task_identity for attempt in attempts}),
        scored=len(scored),
        unscored=len(attempts) - len(scored),
        pass_at_1=_rate([passes / tries for tries, passes in tallies]),
        pass_at_k=_rate([1 - comb(tries - passes, k) / comb(tries, k) for tries, passes in enough]),
        pass_all_k=_rate([comb(passes, k) / comb(tries, k) for tries, passes in enough]),
    )


def _rate(per_task: Sequence[float]) -> Rate | None:
    """Wilson's interval with the task as the unit, since attempts at one task are not independent."""
    if not per_task:
        return None
    tasks, mean = len(per_task), fmean(per_task)
    weight = _Z**2 / tasks
    centre = (mean + weight / 2) / (1 + weight)
    margin = sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
    # Rounding keeps float error from putting 0 or 1 just outside its own interval.
    low, high = round(centre - margin, 12), round(centre + margin, 12)
    return Rate(value=mean, low=max(0.0, low), high=min(1.0, high), tasks=tasks)
