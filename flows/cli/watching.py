"""The terminal, as it follows a run."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, BinaryIO, Literal

from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.formats.batch import BatchSummary
from evalcore.formats.result import Result
from evalcore.pipeline.events import Event, Progress, listening
from evalcore.resampling.design import Design
from evalcore.store.remote import place, read_file
from foldwise.flows.cli import summaries
from foldwise.flows.cli.terminal import ProgressBar, Terminal, speak


@contextmanager
def watching(terminal: Terminal, command: Literal["run", "score", "batch"]) -> Iterator[None]:
    """Ends the command with the outcome's exit status."""
    bar = ProgressBar()
    outcomes: list[Any] = []

    def show(event: Event) -> None:
        match command, event:
            case _, Progress(name, doing, trained):
                bar.show(say("{label}: {text}", label=name, text=doing), trained)
            case "run", Dataset() as dataset:
                summaries.show_dataset(terminal, dataset)
            case "score", Dataset() as dataset:
                summaries.show_scored(terminal, dataset)
            case "run", Design() as design:
                summaries.show_design(terminal, design)
            case ("run" | "score", Result() as outcome) | ("batch", BatchSummary() as outcome):
                outcomes.append(outcome)

    try:
        with listening(show):
            yield
    finally:  # a report that was written is shown, even if the server was lost after it
        bar.hide()
        for outcome in outcomes:
            speak(outcome.language)
            summary = summaries.show_batch if command == "batch" else summaries.show_result
            terminal.result(outcome.model_dump_json(indent=2), partial(summary, terminal, outcome))
    raise SystemExit(outcomes[0].exit_status)


def copying_summary(to: BinaryIO | None) -> AbstractContextManager[None]:
    def copy(event: Event) -> None:
        if to and isinstance(event, Result):
            to.write(read_file(place(event.file("summary.md"))) or b"")
            to.flush()

    return listening(copy)
