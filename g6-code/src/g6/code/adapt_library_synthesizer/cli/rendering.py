"""Replies as a person reads them."""

import textwrap
from collections.abc import Mapping
from typing import Any

import click

from g6.code.adapt_library_synthesizer.oracle.findings import Counterexample, ExampleFailure
from g6.code.adapt_library_synthesizer.oracle.judging import describe
from g6.core.terminal import print_table, printable

Reply = Mapping[str, Any]


def show_spec(reply: Reply) -> None:
    _show_paper_notes(reply)
    _say(f"{reply['spec']['name']}  {reply['spec']['summary']}".rstrip(), bold=True)
    for number, step in enumerate(reply["spec"]["steps"], 1):
        _say(f"  {number}. {step}")
    _show_tokens(reply["model_calls"])
    _say(f"Wrote {reply['path']}. Compare it with the paper and edit it, then run `g6 paper build` on it.")


def show_checks(reply: Reply) -> None:
    """The evidence, which a refusal has as well as a pass."""
    if "checks" not in reply:
        return
    rows = [
        (check["name"], check["status"].replace("_", " "), _summary(check, reply))
        for check in reply["checks"]
    ]
    print_table(["check", "status", "detail"], rows)
    for failure in reply["failures"]:
        _say(describe(ExampleFailure(**failure)), fg="red")
    for found in reply["counterexamples"]:
        _say(Counterexample(**found).describe(), fg="red")
    if reply["largest_error"] is not None:
        _say(f"Largest difference from the reference: {reply['largest_error']:.3g}")
    if reply["changed_files"]:
        _say(f"Changed since it was packaged: {', '.join(reply['changed_files'])}", fg="yellow")
    if strength := reply["strength"]:
        _show_strength(strength)
    if isolation := reply["isolation"]:
        _say(f"Isolation: {isolation['level']}. {' '.join(isolation['gaps'])}".rstrip(), dim=True)
    if "written" in reply:
        _say(f"Wrote the package to {reply['destination']}", fg="green")


def show_held_back(reply: Reply) -> None:
    _say(f"{reply['warning_card']['message']}\n{reply['warning_card']['next']}")


def show_build(reply: Reply) -> None:
    _show_paper_notes(reply)
    show_checks(reply)
    if "seen" not in reply:
        return
    seen, held_back = reply["seen"], reply["held_back"]
    _say(
        f"Seen examples: {seen['passed']} of {seen['total']} passed. "
        f"Held back: {held_back['passed']} of {held_back['total']} passed. Repair rounds: {reply['repairs']}."
    )
    _show_tokens(reply["model_calls"])
    if "written" not in reply:
        _say("Nothing was written. With `--json`, the reply has the spec and the model's last attempt.")
        return
    if reply["origin"].get("spec_reviewed") is False:
        _say("No one has reviewed the spec that it was built from, which is in provenance.json.")


def _summary(check: Reply, reply: Reply) -> str:
    """A failed check's evidence follows the table, so its row is short."""
    if check["status"] != "failed":
        return str(check["message"])
    if reply["failures"]:
        return f"{reply['examples']['passed']} of {reply['examples']['total']} example(s) passed."
    return textwrap.shorten(check["message"], 80, placeholder="...")


def _show_strength(strength: Reply) -> None:
    for file, lines in {"": strength["lines_not_run"], **strength["other_lines_not_run"]}.items():
        if lines:
            _say(
                f"No example reaches line(s) {', '.join(map(str, lines))}{file and ' of '}{file}.",
                fg="yellow",
            )
    if strength["survivors"]:
        _say("No check notices these changes:", fg="yellow")
        rows = [
            (f"{each['file']}:{each['line']}", each["original"], each["mutated"])
            for each in strength["survivors"]
        ]
        print_table(["line", "original", "changed to"], rows)


def _show_paper_notes(reply: Reply) -> None:
    match reply:
        case {"origin": {"paper": {"notes": list(notes)}}}:
            for note in notes:
                _say(f"Note: {note}", fg="yellow")


def _show_tokens(calls: list[Reply]) -> None:
    if calls:
        sent, received = (sum(call[name] for call in calls) for name in ("input_tokens", "output_tokens"))
        _say(f"{calls[-1]['model']}: {sent:,} tokens in, {received:,} out.", dim=True)


def _say(text: str, **style: Any) -> None:
    click.secho(printable(text), **style)
