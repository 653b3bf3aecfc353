"""Tries a written task's verifier, in the sandbox, on one committed database after another."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from g6_synth_postgres import answers
from g6_synth_postgres.attempts import PostgresSession, read_solution
from synth.service import Finding, Judgement, Task


def audit(task: Task, solution: Path) -> Iterator[Finding]:
    with closing(PostgresSession()) as attempt:

        def finding(name: str, should_pass: bool) -> Finding:
            return Finding("SQL", name, should_pass, Judgement.of(attempt.verify(b"[]")))

        attempt.reset(task)
        with attempt.database() as db:
            instead = {answers.UNTOUCHED: "SELECT", **answers.tampered_inputs(db, read_solution(solution))}
        attempt.solve(solution)
        yield (solved := finding("the solution", should_pass=True))
        if solved.wrong:
            return
        with attempt.database() as db:
            damage, harmless = answers.damage(db), answers.harmless_additions(db)
        for statements, after_solving in [(instead, False), (damage, True), (harmless, True)]:
            for name, sql in statements.items():
                attempt.reset(task)
                if after_solving:
                    attempt.solve(solution)
                if attempt.commit(sql) is None:
                    yield finding(name, should_pass=statements is harmless)
