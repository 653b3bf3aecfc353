"""For `synth_postgres.py`, in MCPMark's Python: its own set-up and verifier runner, around gold's SQL."""

import json
from contextlib import closing
from pathlib import Path

import psycopg2
from src.factory import MCPServiceFactory

tasks = MCPServiceFactory.create_task_manager("postgres")
states = MCPServiceFactory.create_state_manager("postgres")


def passes(task: object, statements: list[str]) -> bool:
    if not states.set_up(task):
        raise SystemExit(f"MCPMark could not set up {task.name}")
    with closing(psycopg2.connect(**states.conn_params, dbname=task.database_name)) as connection:
        for statement in statements:
            connection.cursor().execute(statement)
            connection.commit()
    result = tasks.execute_task(task, {"success": True})
    states.clean_up(task)
    return bool(result.success)


verdicts = {}
for task in tasks.filter_tasks("synth_pg"):
    messages = json.loads(
        Path("results/gold/scripted__postgres/run-1", task.name, "messages.json").read_bytes()
    )
    gold = [json.loads(item["arguments"])["sql"] for item in messages if item.get("name") == "execute_sql"]
    verdicts[task.name] = [passes(task, gold), passes(task, [])]
Path("verdicts.json").write_text(json.dumps(verdicts))
