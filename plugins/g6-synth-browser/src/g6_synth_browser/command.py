"""`g6 sites`, for browsers that G6 does not start: MCPMark's, or a person's."""

from pathlib import Path

import click

from g6.core import Refusal
from g6_synth_browser.codes import NOT_SERVED


@click.command()
@click.option(
    "--dir",
    "root",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that holds tasks/.  [default: .]",
)
def sites(root: Path) -> None:
    """Serve the browser tasks' sites on loopback, until interrupted. `g6 synth run` doesn't need this."""
    from g6_synth_browser.judging import SERVED_STATE
    from g6_synth_browser.site.model import PORT, Site
    from g6_synth_browser.site.server import SiteServer, StoredSite
    from g6_synth_browser.task_files import SITE_FILE, read_as

    paths = sorted(root.glob(f"tasks/playwright/*/*/*/{SITE_FILE}"))
    stored = [StoredSite(read_as(Site, path), path.with_name(SERVED_STATE)) for path in paths]
    if not stored:
        advice = "Make some with `g6 synth generate --types web_table_report`."
        raise Refusal(NOT_SERVED, f"There is no {SITE_FILE} under {root / 'tasks/playwright'}.", next=advice)
    by_address: dict[str, Path] = {}
    for each, path in zip(stored, paths, strict=True):
        if (first := by_address.setdefault(each.site.address, path)) != path:
            raise Refusal(
                NOT_SERVED, f"{first} and {path} have the same address.", next="Remove one of them."
            )
    try:
        server = SiteServer(*stored, port=PORT)
    except OSError as error:
        raise Refusal(NOT_SERVED, f"Can't listen on port {PORT}: {error.strerror}.") from None
    with server:
        for each in stored:
            each.state.unlink(missing_ok=True)
            click.echo(f"{each.site.address}  {each.state.parent}")
        server.serve_forever()
