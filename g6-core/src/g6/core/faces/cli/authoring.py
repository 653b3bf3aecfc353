"""`g6 skills export` and `g6 plugin new`."""

import shlex
from pathlib import Path

import click

from g6.core.faces.terminal import printable
from g6.core.kernel.registry import get_registry

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group()
def skills() -> None:
    """The components' guides, as Agent Skills."""


@skills.command()
@click.argument("folder", type=_FOLDER, default="skills")
@click.option("--force", is_flag=True, help="Replace a SKILL.md that differs.")
def export(folder: Path, force: bool) -> None:
    """Write FOLDER/g6-COMPONENT/SKILL.md for each installed component (default: ./skills)."""
    from g6.core.faces.skills import export_skills

    for path in export_skills(get_registry().components.values(), folder, force):
        click.echo(path)


@click.group()
def plugin() -> None:
    """Write your own plugin."""


@plugin.command()
@click.argument("name")
@click.option("--kind", default="block", show_default=True, help="block, backend or generator.")
@click.option("--out", type=_FOLDER, default=".", help="Where to make the folder NAME (default: here).")
def new(name: str, kind: str, out: Path) -> None:
    """Write a distribution that installs and passes its own tests, in the folder NAME."""
    from g6.core.authoring.scaffold import write_plugin

    folder = write_plugin(name, kind, out).absolute()
    click.echo(printable(f"Wrote {folder}. In the environment that has G6:"))
    click.echo(printable(f"  pip install -e {shlex.quote(f'{folder}[test]')}"))
    click.echo(printable(f"  pytest {shlex.quote(str(folder))}"))


COMMANDS = [skills, plugin]
