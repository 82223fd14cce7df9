"""The commands that read a table: run, score, inspect and batch."""

from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

import click

from evalcore.locale.languages import Language
from evalcore.spec.loading import build_score_spec, build_spec, language_of
from evalcore.spec.model import Spec
from evalcore.spec.shorthand import SCORE_KEYS
from evalcore.tables.options import TableOptions
from foldwise.flows.cli.flags import (
    Common,
    Evaluating,
    common_options,
    json_option,
    language_option,
    spec_flags,
    summary_option,
)
from foldwise.flows.cli.terminal import Terminal, speak

if TYPE_CHECKING:
    from foldwise.flows.server.connection import OneRunServer


@click.command(cls=Evaluating, short_help="Evaluate models and write the report.")
@click.argument("source", metavar="TABLE|SPEC.yaml")
@spec_flags(Spec.model_fields)
@common_options
@summary_option
def run(source: str, common: Common, summary: BinaryIO | None, **keys: Any) -> None:
    """Evaluate models and write the report. A flag overrides the spec."""
    _evaluate("run", source, keys, common, summary)


@click.command(cls=Evaluating, short_help="Score predictions that were made elsewhere.")
@click.argument("source", metavar="TABLE|SPEC.yaml")
@spec_flags(SCORE_KEYS)
@common_options
@summary_option
def score(source: str, common: Common, summary: BinaryIO | None, **keys: Any) -> None:
    """Score predictions that were made elsewhere. Each column named is a model."""
    _evaluate("score", source, keys, common, summary)


@click.command(cls=Evaluating, short_help="Show how a table is read. Fits nothing.")
@click.argument("source", metavar="TABLE|SPEC.yaml")
@spec_flags(TableOptions.model_fields)
@language_option
@json_option
def inspect(source: str, as_json: bool, **keys: Any) -> None:
    """Show how a table is read, and what in it may fool a model. Fits nothing."""
    speak(language_of(source, keys))
    terminal, spec = Terminal(as_json), build_spec(source, keys)
    from evalcore.pipeline import steps
    from evalcore.results import summary
    from foldwise.flows.cli.summaries import show_inspection

    seen = summary.inspect(steps.study(spec, steps.load(spec)), spec.mute)
    terminal.result(
        seen.model_dump_json(indent=2), lambda: show_inspection(terminal, seen.data, seen.findings)
    )


@click.command(short_help="Evaluate many specs, and write one index.")
@click.argument("sources", metavar="SPEC.yaml|FOLDER...", nargs=-1, required=True, type=Path)
@click.option("--dask", metavar="TEXT", help=Spec.model_fields["dask"].description)
@language_option
@common_options
def batch(
    sources: tuple[Path, ...], dask: str | None, language: Language | None, common: Common
) -> None:
    """Evaluate many specs on one pool of workers, and write one index.

    A bad spec does not stop the rest.
    """
    from evalcore.store.files import check_writable

    speak(language or "en")
    terminal = Terminal(common.as_json)
    with _server(common) as server:
        from evalcore.execution.local.forking import may_fork

        forked = may_fork()
        from evalcore.batch import find_specs, run_batch
        from evalcore.formats.result import Result
        from evalcore.pipeline import driver, workers
        from evalcore.pipeline.attempting import attempting
        from foldwise.flows.cli.watching import watching

        def plainly(path: Path) -> Result:
            with attempting(str(path), {"language": language}, common.out):
                spec = build_spec(path, {"dask": dask, "language": language})
                return driver.run(spec, common.out, common.jobs, not common.no_cache)

        paths = find_specs(sources)
        check_writable(common.out)
        with workers.workers(common.jobs, dask, forked), watching(terminal, "batch"):
            if server is None:
                run_batch(paths, plainly, common.out, language)
            else:
                from foldwise.flows.batch import batch

                server.run(
                    batch,
                    [*map(str, sources)],
                    dask=dask or "",
                    language=language or "default",
                    **_how(common),
                )


def _evaluate(
    command: Literal["run", "score"],
    source: str,
    keys: dict[str, Any],
    common: Common,
    summary: BinaryIO | None,
) -> None:
    speak(language_of(source, keys))
    terminal = Terminal(common.as_json)
    with _server(common) as server, ExitStack() as stack:
        from evalcore.execution.local.forking import may_fork

        forked = may_fork()
        from evalcore.pipeline.attempting import attempting

        stack.enter_context(attempting(source, keys, common.out))
        spec = (build_spec if command == "run" else build_score_spec)(source, keys)
        options = {k: value for k, value in keys.items() if value is not None} | {"name": spec.name}
        from evalcore.pipeline import driver, preflight, workers
        from foldwise.flows.cli.watching import copying_summary, watching

        if forked and not spec.dask and workers.needs_workers(spec):  # before anything is read
            stack.enter_context(workers.workers(common.jobs, None, forked))
        preflight.check_early(spec)
        with watching(terminal, command), copying_summary(summary):
            if server is None:
                driver.run(spec, common.out, common.jobs, not common.no_cache)
            elif command == "run":
                with workers.workers_for(spec, common.jobs):  # they start while Prefect does
                    from foldwise.flows.evaluate import evaluate

                    server.run(evaluate, source, options=options, **_how(common))
            else:
                from foldwise.flows.score import score

                server.run(score, source, options=options, out=str(common.out))


def _server(common: Common) -> AbstractContextManager["OneRunServer | None"]:
    """As a rule, it was started before the flags were read."""
    from foldwise.flows.server.connection import OneRunServer

    return nullcontext() if common.no_prefect else click.get_current_context().obj or OneRunServer()


def _how(common: Common) -> dict[str, Any]:
    return {"jobs": common.jobs or 0, "cache": not common.no_cache, "out": str(common.out)}
