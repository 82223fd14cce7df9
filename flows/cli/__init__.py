"""The foldwise command. Commands import what they need when they run, so that --help is quick."""

import gc
import io
import logging
import os
import signal
import sys
from collections import UserDict
from functools import cached_property
from typing import Any

import click

from evalcore.core.errors import FoldwiseError, Terminated
from foldwise.flows.cli.terminal import Warnings, complain
from foldwise.flows.server import ServerLostError, on_hang_up

INTERRUPTED = 130


def _terminate(*_: object) -> None:
    raise Terminated


class _LateCommands(UserDict[str, click.Command]):
    """Their flags come from the spec, which takes half a second to import."""

    def __init__(self) -> None:
        pass

    @cached_property
    def data(self) -> dict[str, click.Command]:  # type: ignore[override]
        from foldwise.flows.cli import comparing, evaluating, operating, stored

        commands = (
            *(evaluating.run, evaluating.score, evaluating.inspect, evaluating.batch),
            *(stored.predict, stored.history, comparing.compare, stored.report),
            *(operating.serve, operating.init),
        )
        return {str(command.name): command for command in commands}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """A run waits for its server, so that starts before the flags are known."""
        needless = ctx.resilient_parsing or {"--no-prefect", *ctx.help_option_names} & {*args}
        if args[0] in ("run", "score", "batch") and args[1:] and not needless:
            from foldwise.flows.server.connection import OneRunServer

            ctx.obj = ctx.with_resource(OneRunServer())
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        logging.getLogger("evalcore").handlers = [Warnings(logging.WARNING)]
        gc.set_threshold(50_000)  # frequent collections take a third of the time of the imports
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # its idle threads spin for less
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
    commands=_LateCommands(),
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
