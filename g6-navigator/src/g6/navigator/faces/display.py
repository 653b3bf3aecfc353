"""Replies as a person reads them in a terminal."""

import json
from collections.abc import Mapping
from typing import Any

import click

from g6.core import Result
from g6.core.terminal import print_table, printable

Reply = dict[str, Any]


def ending_of(result: Result) -> str:
    from g6.navigator.report import refused_for

    if result.ok:
        return result.card.message
    report = result.fields.get("report", result.fields)
    if report.get("verdict") == "wrong" and (listed := _listed_issues(report)):
        return refused_for(len(listed))
    return "\n".join(filter(None, [f"{result.code}: {result.card.message}", result.card.next]))


def print_report(report: Reply, rollback: bool = False) -> None:
    findings = _listed_issues(report) + report["unproved"]
    unit = _unit([*report["steps"], *findings])
    if report["valid"] and report["steps"]:
        rows = [
            (
                step[unit],
                _name(step),
                step["authority"],
                "dry run" if step["dry_run"] else _cell(step["effect"]),
            )
            for step in report["steps"]
        ]
        print_table([unit, "op", "class", "effect"], rows)
    if findings:
        rows = [
            (_cell(found.get(unit)), found["code"], _cell(found["field"]), found["message"])
            for found in findings
        ]
        print_table([unit, "code", "field", "problem"], rows)
    if rollback and report["valid"]:
        lasting = ", ".join(map(str, report["cannot_undo"]))
        click.echo(
            f"A rollback could not undo {unit} {lasting}." if lasting else "A rollback could undo it all."
        )


def print_run(result: Reply) -> None:
    if "report" in result and not result["report"]["valid"]:
        print_report(result["report"])
        return
    if "calls" in result:
        _print_tally(result["calls"], "status", "ok")
        click.echo(
            printable(result["printed"]), nl=not result["printed"].endswith("\n") and bool(result["printed"])
        )
    else:
        rows = []
        for step in result["runs"]:
            said = step["error"] or _message_of(step["result"])
            status = "dry run" if step["ok"] and step.get("dry_run") else step["status"]
            rows.append((step["step"], _name(step), status + " (journal)" * step["resumed"], said))
        print_table(["step", "op", "status", "reply"], rows)
    value = result.get("value", result.get("outputs") or None)
    if value is not None:
        click.echo(
            printable(value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False))
        )
    standing = [entry | {"rollback": f"not undone. {entry['why']}"} for entry in result.get("not_undone", ())]
    _print_tally([*result.get("undone", ()), *standing], "rollback", "undone")


def print_card(card: Reply) -> None:
    click.secho(printable(f"{_name(card)}: {card['purpose']}"), bold=True)
    traits = f"side effect {card['side_effect'] or 'undeclared'}, cost {card['cost']}, {card['maturity']}"
    stale = " (measured on other code)" if card.get("code_changed") else ""
    click.echo(f"class {card['authority']}{stale}, {traits}{', sensitive' * card['sensitive']}")
    rows = [
        (name, group, line)
        for group in ("required", "optional")
        for name, line in (card[group] or {}).items()
    ]
    print_table(["parameter", "", "takes"], rows)
    if card["example"] is not None:
        click.echo(f"example: {json.dumps(card['example'], default=str)}")
    if record := card.get("record"):
        outcomes = "".join(f", {times} then {code}" for code, times in record["outcomes"].items())
        click.echo(
            printable(f"on this machine: {record['calls']} called, {record['refused']} refused{outcomes}")
        )
    if "omitted" in card:
        click.echo(f"Left out: {', '.join(card['omitted'])}. `g6 describe` has the rest.")


def print_signature(card: Reply) -> None:
    click.echo(printable(f"# {card['purpose']}\n# import {card['module']}\n{card['signature']}"), nl=False)


def print_classes(reply: Reply) -> None:
    if rows := [(_name(op), op["authority"], op["evidence"]) for op in reply["ops"]]:
        print_table(["op", "class", "rests on"], rows)
    else:
        click.echo("No ops are installed.")


def _listed_issues(report: Mapping[str, Any]) -> list[Reply]:
    """Those for the table. A lone fault of the whole plan is said once, in the last line."""
    issues: list[Reply] = report.get("issues", [])
    is_whole = len(issues) == 1 and issues[0]["step"] is None and "line" not in issues[0]
    return [] if is_whole else issues


def _print_tally(entries: list[Reply], column: str, usual: str) -> None:
    if entries:
        unit = _unit(entries)
        rows = [
            (entry[unit], entry["op"], entry.get("times", 1), entry.get(column, usual)) for entry in entries
        ]
        print_table([unit, "op", "times", column], rows)


def _unit(entries: list[Reply]) -> str:
    return "line" if any("line" in entry for entry in entries) else "step"


def _message_of(reply: object) -> str:
    # A journal that a Python caller wrote holds whatever their executor returned.
    card = reply.get("warning_card") if isinstance(reply, dict) else None
    return str(card.get("message") or "") if isinstance(card, dict) else ""


def _name(entry: Reply) -> str:
    return f"{entry['component']}.{entry['op']}"


def _cell(value: object) -> str:
    return "-" if value is None else str(value)
