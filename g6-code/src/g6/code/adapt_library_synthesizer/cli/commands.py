"""`g6 paper spec|build|check|package|hold-back`."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NoReturn

import click

from g6.core import Call, Policy, Result
from g6.core.terminal import answer, finish, json_option, progress_call, root_option

Command = Callable[..., None]

_PATH = click.Path(path_type=Path)
_name_option = click.option("--name", help="The algorithm to take from the paper, and the module's name.")
_model_option = click.option("--model", help="A LiteLLM model name. Default: G6_MODEL.")
_out_option = click.option(
    "-o", "--out", type=_PATH, required=True, help="A new or empty folder for the module."
)
_EXAMPLE_OPTIONS = [
    click.option("--function", help="The function, for examples that name none."),
    click.option(
        "--reference", type=_PATH, help="A module known to be right. It answers examples that lack one."
    ),
    click.option("--import", "imports", multiple=True, help="A third-party package it may use. Repeatable."),
    click.option("--rtol", type=float, help="Relative tolerance, wherever none is given."),
    click.option("--atol", type=float, help="Absolute tolerance, wherever none is given."),
    click.option(
        "--timeout", type=float, help="Seconds for the examples; twice that for each property. Default: 10."
    ),
]
_ORACLE_OPTIONS = [
    click.option(
        "-e", "--examples", type=_PATH, help="Your examples: JSON, YAML, CSV, .npz or doctest text."
    ),
    click.option("--properties", type=_PATH, help="Your properties: JSON, YAML or Hypothesis tests."),
    *_EXAMPLE_OPTIONS,
    click.option("--paper", metavar="FILE|URL", help="The paper that the examples quote."),
    click.option("--kind", help="The backend. Default: python_module, or that of the module checked."),
    click.option("--seed", type=int, help="For random code and generated inputs. Default: 0."),
    click.option("--gradients", is_flag=True, help="Compare PyTorch or JAX gradients with the reference's."),
    click.option("--growth", metavar="CODE", help="Time this code's last expression at each size `n`."),
    click.option("--size", "sizes", type=int, multiple=True, help="A size for --growth. Repeatable."),
    click.option("--mutate", is_flag=True, help="Report the mutants and lines that the checks miss."),
]


def _with(options: Sequence[Callable[[Command], Command]]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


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
@_out_option
@_with(_ORACLE_OPTIONS)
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
@_with(_ORACLE_OPTIONS)
@click.option("--name", help="The module's name, to run the examples held back for it.")
@json_option
def check(module: Path, name: str | None, as_json: bool, **oracle: Any) -> None:
    """Check a source file, or a package with the checks that it records. No model is used."""
    from g6.code.adapt_library_synthesizer.cli import flows, rendering

    result = _run(lambda call: flows.check_module(module, flows.OracleOptions(**oracle), name, call))
    _finish_with_evidence(result, as_json, rendering.show_checks)


@paper.command()
@click.argument("module", type=click.Path(exists=True, path_type=Path))
@click.option("--name", required=True, help="What the package will be imported as.")
@_out_option
@_with(_ORACLE_OPTIONS)
@root_option
@json_option
def package(
    module: Path, name: str, out: Path, roots: tuple[Path, ...], as_json: bool, **oracle: Any
) -> None:
    """Check your own code and, if it passes, write it as an installable package. No model is used."""
    from g6.code.adapt_library_synthesizer.cli import flows, rendering

    result = _run(
        lambda call: flows.package_module(module, out, flows.OracleOptions(**oracle), name, call), roots
    )
    _finish_with_evidence(result, as_json, rendering.show_checks)


@paper.command("hold-back")
@click.argument("examples", type=_PATH)
@click.option("--name", required=True, help="The name of the module that must pass them.")
@_with(_EXAMPLE_OPTIONS)
@json_option
def hold_back(name: str, as_json: bool, **oracle: Any) -> None:
    """Keep examples where no op shows them. They replace any held back under that name."""
    from g6.code.adapt_library_synthesizer.cli import flows, rendering

    result = _run(lambda call: flows.hold_back(flows.OracleOptions(**oracle), name, call))
    finish(result, as_json, rendering.show_held_back)


def _run(flow: Callable[[Call], Result], roots: tuple[Path, ...] = ()) -> Result:
    with progress_call("Starting", Policy.owner(roots)) as call:
        return answer(lambda: flow(call))


def _finish_with_evidence(result: Result, as_json: bool, show: Callable[[dict[str, Any]], None]) -> NoReturn:
    if not as_json:
        show(result.to_dict())
    finish(result, as_json)
