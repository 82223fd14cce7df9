"""The foldwise command. Commands import what they need when they run, so that --help is quick."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Any

import click

from evalcore.core.errors import FoldwiseError, Terminated
from foldwise.flows.cli import comparing, evaluating, operating, stored
from foldwise.flows.cli.terminal import Warnings, complain
from foldwise.flows.server import ServerLostError, on_hang_up

INTERRUPTED = 130


def _terminate(*_: object) -> None:
    raise Terminated


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        logging.getLogger("evalcore").handlers = [Warnings(logging.WARNING)]
        gc.set_threshold(50_000)  # frequent collections take a third of the time of the imports
        signal.signal(signal.SIGTERM, _terminate)
        on_hang_up(signal.default_int_handler)
        try:
            return super().main(*args, **kwargs)
        finally:
            gc.freeze()  # spares a last collection over all that was imported

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FoldwiseError as error:
            complain(error.message)
            if isinstance(error, ServerLostError):
                os._exit(error.exit_status)
            ctx.exit(error.exit_status)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
            ctx.exit(FoldwiseError.exit_status)
        except KeyboardInterrupt:
            kept = " Finished folds are kept, so the same command carries on from them."
            complain(f"Stopped.{kept if ctx.invoked_subcommand in ('run', 'batch') else ''}", "")
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[
        *(evaluating.run, evaluating.score, evaluating.inspect, evaluating.batch),
        *(stored.predict, stored.history, comparing.compare, stored.report),
        *(operating.serve, operating.init),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="foldwise", message="foldwise %(version)s")
def main() -> None:
    """Evaluate models on a table: which to ship, how sure that is, and what is fooling you.

    \b
    Start with:   foldwise run customers.csv --target Churn
    Its options:  foldwise run --help
    Exit status:  0 done, 1 a run or model failed, 2 bad input, 3 a gate failed
    """
