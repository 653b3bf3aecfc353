"""`g6 paper spec|build|check`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import click

from g6.core import Call, Policy, Result
from g6.core.kernel.blocks import answer
from g6.core.terminal import finish, json_option, progress_call, root_option

_PATH = click.Path(path_type=Path)
_name_option = click.option("--name", help="The algorithm to take from the paper, and the module's name.")
_model_option = click.option("--model", help="A LiteLLM model name. Default: G6_MODEL.")
_ORACLE_OPTIONS = [
    click.option("-e", "--examples", type=_PATH, required=True, help="Your examples, as JSON or JSON Lines."),
    click.option("--properties", type=_PATH, help="Your properties, as JSON or JSON Lines."),
    click.option("--paper", metavar="FILE|URL", help="The paper that the examples quote."),
    click.option("--kind", help="The backend. Default: python_module, or that of the module checked."),
    click.option("--import", "imports", multiple=True, help="A third-party package it may use. Repeatable."),
    click.option("--mutate", is_flag=True, help="Report the mutants and lines that the examples miss."),
    click.option(
        "--timeout", type=float, help="Seconds for the examples; properties pool as many each. Default: 10."
    ),
]


def _oracle_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_ORACLE_OPTIONS):
        command = option(command)
    return command


@click.group()
def paper() -> None:
    """Turn a paper and your examples into a checked module."""


@paper.command()
@click.argument("source", metavar="PAPER")
@click.option("-o", "--out", type=_PATH, default="spec.json", show_default=True, help="The file to write.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@_name_option
@_model_option
@json_option
def spec(source: str, out: Path, force: bool, name: str | None, model: str | None, as_json: bool) -> None:
    """Draft a spec for you to review, from a PDF, HTML or text file or an allowed URL."""
    from g6.code.adapt_library_synthesizer.cli import flows, rendering

    result = _run(lambda call: flows.draft_spec(source, out, name, model, force, call))
    finish(result, as_json, rendering.show_spec)


@paper.command()
@click.argument("source", metavar="SPEC|PAPER")
@click.option("-o", "--out", type=_PATH, required=True, help="A new or empty folder for the module.")
@_oracle_options
@click.option("--hold-back", type=int, help="Examples to keep from the model. Default: up to a third.")
@click.option("--repair-rounds", default=2, show_default=True, help="Tries at mending a visible failure.")
@_name_option
@_model_option
@root_option
@json_option
def build(
    source: str,
    out: Path,
    hold_back: int | None,
    repair_rounds: int,
    name: str | None,
    model: str | None,
    roots: tuple[Path, ...],
    as_json: bool,
    **oracle: Any,
) -> None:
    """Build a module from a spec (.json) or straight from a paper. It is written only if it passes."""
    from g6.code.adapt_library_synthesizer.cli import flows, rendering

    options = flows.OracleOptions(**oracle)
    settings = {"hold_back": hold_back, "repair_rounds": repair_rounds}
    result = _run(lambda call: flows.build_module(source, out, options, settings, name, model, call), roots)
    _finish_with_evidence(result, as_json, rendering.show_build)


@paper.command()
@click.argument("module", type=click.Path(exists=True, path_type=Path))
@_oracle_options
@json_option
def check(module: Path, as_json: bool, **oracle: Any) -> None:
    """Check a built folder, or any one source file, in the sandbox. No model is used."""
    from g6.code.adapt_library_synthesizer.cli import flows, rendering

    result = _run(lambda call: flows.check_module(module, flows.OracleOptions(**oracle), call))
    _finish_with_evidence(result, as_json, rendering.show_checks)


def _run(flow: Callable[[Call], Result], roots: tuple[Path, ...] = ()) -> Result:
    with progress_call("Starting", Policy.owner(roots)) as call:
        return answer(lambda: flow(call))


def _finish_with_evidence(result: Result, as_json: bool, show: Callable[[dict[str, Any]], None]) -> NoReturn:
    if not as_json:
        show(result.to_dict())
    finish(result, as_json)
