"""The commands for a workspace: init and serve."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import say_counted
from evalcore.core.wording import listing
from foldwise.flows.cli.flags import out_option
from foldwise.flows.cli.terminal import Terminal, complain

if TYPE_CHECKING:
    from foldwise.flows.server.serve import Serving

_PORT = click.IntRange(0, 65535)


@click.command(short_help="Make a starter workspace, with example data.")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a workspace in FOLDER (default: here): data/, prefect.yaml and reports/.

    Files that are already there are left alone.
    """
    from foldwise.flows.cli.workspace import create_workspace

    terminal, (written, kept) = Terminal(), create_workspace(folder)
    terminal.line(
        say_counted(
            "Wrote {n:,} file in {folder}.",
            "Wrote {n:,} files in {folder}.",
            len(written),
            folder=folder.absolute(),
        )
    )
    if kept:
        terminal.line(f"Left as they were: {listing(kept)}.")
    terminal.line("\nNext, in that folder:")
    terminal.labelled("  foldwise run data/breast_cancer.yaml", " evaluate an example")
    terminal.labelled("  foldwise serve                      ", " Prefect UI, schedules, reports")


@click.command(short_help="Run the Prefect UI, the schedules and the report links.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any other lets other machines log in.",
)
@click.option("--port", type=_PORT, default=4200, show_default=True, help="The Prefect UI's port.")
@click.option(
    "--reports-port", type=_PORT, default=4201, show_default=True, help="The reports' port."
)
@out_option
def serve(host: str, port: int, reports_port: int, out: Path) -> None:
    """Run the deployments in prefect.yaml, with the Prefect UI and the reports, until Ctrl-C.

    Where a Prefect server is configured, it is used in place of a new one.
    """
    from foldwise.flows.server.serve import serve_workspace

    serve_workspace(out, host, port, reports_port, _announce, _give_up)


def _give_up(error: FoldwiseError) -> None:
    complain(error.message)
    os._exit(error.exit_status)


def _announce(serving: "Serving") -> None:
    terminal = Terminal()
    terminal.labelled("Prefect UI", serving.ui)
    if serving.own_server:
        terminal.labelled("    log in", serving.password, "dim")
    terminal.labelled("Reports   ", serving.reports)
    terminal.labelled("    log in", serving.password, "dim")
    terminal.line()
    rows = [[name, "; ".join(when) or "on demand"] for name, when in serving.deployments.items()]
    terminal.table([["Deployment", "Runs"], *rows])
    terminal.line("\nServing. Ctrl-C stops everything.")
