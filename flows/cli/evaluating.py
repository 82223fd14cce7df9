"""The commands that read a table: run, score, inspect and batch."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from types import ModuleType
from typing import Any

import click

from evalcore.errors import InputError
from evalcore.execution.executor import open_executor
from evalcore.spec.model import ScoreSpec, Spec
from evalcore.tables.options import TableOptions
from foldwise.flows.cli.flags import (
    Common,
    common_options,
    ignored_options,
    json_option,
    spec_flags,
)
from foldwise.flows.cli.terminal import ProgressBar, Terminal


@click.command(short_help="Evaluate models and write the report.")
@click.argument("source", metavar="TABLE|SPEC.yaml")
@spec_flags(Spec)
@common_options
def run(source: str, common: Common, **keys: Any) -> None:
    """Evaluate models and write the report. A flag overrides the spec."""
    from evalcore.spec.loading import build_spec

    terminal, bar, spec = Terminal(common.as_json), ProgressBar(), build_spec(source, keys)
    with ExitStack() as stack:
        engine = _start_engine(stack, common.no_prefect)
        from foldwise.flows.cli.summaries import show_plan, show_result
        from foldwise.tasks.run import Run, Settings

        work = Run(spec, Settings(common.out, common.jobs, not common.no_cache, bar.show))
        plan = work.plan
        _check_writable(common.out)
        with open_executor(common.jobs, spec.dask) as executor:
            show_plan(terminal, plan.dataset, plan.design)
            with bar:
                result = engine().evaluate(work, executor)
        terminal.result(result.model_dump_json(indent=2), lambda: show_result(terminal, result))
    raise SystemExit(result.exit_status)


@click.command(short_help="Score predictions that were made elsewhere.")
@click.argument("source", metavar="TABLE|SPEC.yaml")
@spec_flags(ScoreSpec)
@common_options
def score(source: str, common: Common, **keys: Any) -> None:
    """Score predictions that were made elsewhere. Each column named is a model."""
    from evalcore.spec.loading import build_score_spec

    terminal, spec = Terminal(common.as_json), build_score_spec(source, keys)
    with ExitStack() as stack:
        engine = _start_engine(stack, common.no_prefect)
        from foldwise.flows.cli.summaries import show_result, show_scored
        from foldwise.tasks.run import Scoring, Settings

        work = Scoring(spec, Settings(common.out, common.jobs, not common.no_cache))
        show_scored(terminal, work.evaluation.result)
        _check_writable(common.out)
        result = engine().score(work)
        terminal.result(result.model_dump_json(indent=2), lambda: show_result(terminal, result))
    raise SystemExit(result.exit_status)


@click.command(short_help="Show how a table is read. Fits nothing.")
@click.argument("source", metavar="TABLE|SPEC.yaml")
@spec_flags(Spec, only=TableOptions)
@json_option
@ignored_options
def inspect(source: str, as_json: bool, **keys: Any) -> None:
    """Show how a table is read, and what in it may fool a model. Fits nothing."""
    from evalcore.spec.loading import build_spec

    terminal, spec = Terminal(as_json), build_spec(source, keys)
    from evalcore import steps
    from foldwise.flows.cli.summaries import show_inspection

    seen = steps.inspect(spec, steps.load(spec))
    terminal.result(
        seen.model_dump_json(indent=2), lambda: show_inspection(terminal, seen.data, seen.findings)
    )


@click.command(short_help="Evaluate many specs, and write one index.")
@click.argument("sources", metavar="SPEC.yaml|FOLDER...", nargs=-1, required=True, type=Path)
@click.option("--dask", metavar="TEXT", help=Spec.model_fields["dask"].description)
@common_options
def batch(sources: tuple[Path, ...], dask: str | None, common: Common) -> None:
    """Evaluate many specs on one pool of workers, and write one index.

    A bad spec does not stop the rest.
    """
    terminal, bar = Terminal(common.as_json), ProgressBar()
    with ExitStack() as stack:
        engine = _start_engine(stack, common.no_prefect)
        from evalcore.batch import find_specs
        from foldwise.flows.batching import Specs
        from foldwise.flows.cli.summaries import show_batch
        from foldwise.tasks.run import Settings

        paths, settings = (
            find_specs(sources),
            Settings(common.out, common.jobs, not common.no_cache, bar.show),
        )
        _check_writable(common.out)
        with open_executor(common.jobs, dask) as executor, bar:
            summary = engine().batch(Specs(paths, settings, executor, dask))
        terminal.result(summary.model_dump_json(indent=2), lambda: show_batch(terminal, summary))
    raise SystemExit(summary.exit_status)


def _start_engine(stack: ExitStack, no_prefect: bool) -> Callable[[], ModuleType]:
    """The server starts while the input is checked. The function given back waits for it."""
    from foldwise.flows.connection import OneRunServer, connected

    server = None if no_prefect else OneRunServer(stack)

    def engine() -> ModuleType:
        if server is None:
            from foldwise.flows import direct

            return direct
        from foldwise.flows import recorded

        stack.enter_context(connected(server.address()))
        return recorded

    return engine


def _check_writable(out: Path) -> None:
    """Before the fits, not after them."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(
            f"Reports cannot be written to {out}: {error.strerror}. Choose another --out."
        ) from None
