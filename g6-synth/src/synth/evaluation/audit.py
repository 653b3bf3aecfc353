"""The wrong-answer battery, put to any MCPMark task's verifier."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import indent

import click

from g6.core import Call, Output, Refusal, WarningCard
from g6.core.terminal import print_table, printable
from synth.evaluation.codes import AUDITED, SOLUTION_REJECTED, UNSOLVED, VERIFIER_WRONG
from synth.service import Task
from synth.service.registry import service_named


class Misjudged(Output):
    kind: str
    detail: str


class TaskAudit(Output):
    task: str
    wrong_answers: int
    let_through: list[Misjudged]
    valid_rejected: list[Misjudged]
    crashes: int


class Audit(Output):
    tasks: list[TaskAudit]
    not_audited: dict[str, WarningCard]

    def card(self) -> WarningCard:
        tried = sum(task.wrong_answers for task in self.tasks)
        return WarningCard(
            AUDITED, f"All {tried} wrong answers were rejected. Verifiers tried: {len(self.tasks)}."
        )

    def require_sound(self) -> None:
        if faulty := [task for task in self.tasks if task.let_through or task.valid_rejected]:
            raise Refusal(
                VERIFIER_WRONG,
                f"{len(faulty)} of {len(self.tasks)} verifiers misjudged at least one answer.",
                next="Read each finding against the task's description, which may allow it.",
                fields=self,
            )
        if self.not_audited:
            name, card = next(iter(self.not_audited.items()))
            raise Refusal(card.code, f"{name} was not audited.", next=card.next, fields=self)


def audit_tasks(solved_copies: Mapping[Task, Path | None], call: Call) -> Audit:
    """Audit each task against its solved copy or, where it has none, its stored solution."""
    audits, not_audited = [], {}
    executor = ThreadPoolExecutor(os.cpu_count())
    try:
        futures = {task: executor.submit(_audit_task, task, solved) for task, solved in solved_copies.items()}
        for done, (task, future) in enumerate(futures.items()):
            call.progress(done, len(futures), task.name)
            try:
                audits.append(future.result())
            except Refusal as refusal:
                not_audited[task.name] = WarningCard(refusal.code, refusal.message, refusal.next)
    finally:
        executor.shutdown(cancel_futures=True)
    return Audit(tasks=audits, not_audited=not_audited)


def print_audit(audited: Audit) -> None:
    for task in audited.tasks:
        tally = f"{len(task.let_through)} of {task.wrong_answers} wrong answers let through"
        crashes = f"; it crashed on {task.crashes}" if task.crashes else ""
        click.secho(printable(f"{task.task}: {tally}{crashes}"), bold=True)
        rows = [("let through", each.kind, each.detail) for each in task.let_through]
        rows += [("valid, rejected", each.kind, each.detail) for each in task.valid_rejected]
        if rows:
            print_table(["finding", "kind", "answer"], rows)
            click.echo()
    for name, card in audited.not_audited.items():
        click.secho(printable(f"{name}: not audited"), bold=True)
        click.echo(indent(printable(card.message), "  "))


def _audit_task(task: Task, solved: Path | None) -> TaskAudit:
    if solved and not solved.is_dir():
        raise Refusal(UNSOLVED, f"Its solved copy, {solved}, is not a folder.")
    if not solved and not task.solution_file.exists():
        advice = "Give a solved copy with --solved or --solutions."
        raise Refusal(UNSOLVED, f"It has no {task.solution_name}.", next=advice)
    solution, *findings = service_named(task.service).audit(task, solved)
    if solution.wrong:
        message = f"Its verifier rejects the solved copy:\n{solution.judgement.output[-1000:]}"
        raise Refusal(
            SOLUTION_REJECTED, message, next="Wrong answers are made from that copy, so it must pass."
        )

    def misjudged(should_pass: bool) -> list[Misjudged]:
        wrong = [each for each in findings if each.wrong and each.should_pass == should_pass]
        return [Misjudged(kind=each.kind, detail=each.detail) for each in wrong]

    return TaskAudit(
        task=task.name,
        wrong_answers=sum(not each.should_pass for each in findings),
        let_through=misjudged(should_pass=False),
        valid_rejected=misjudged(should_pass=True),
        crashes=sum(each.judgement.crashed for each in findings),
    )
