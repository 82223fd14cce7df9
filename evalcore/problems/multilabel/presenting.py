"""Several labels on the pages and in the terminal."""

from collections.abc import Collection

from evalcore.core.messages import Message, say, say_counted, verbatim
from evalcore.core.seam.presenting import Column, Presenting, Section, WorstRows
from evalcore.core.wording import listing
from evalcore.formats.result import DataSummary, Result
from evalcore.problems.multilabel.stored import MultilabelDataSummary
from evalcore.report.cells import shortened
from evalcore.report.figures.definition import Run

SHARES_SHOWN = 5


class MultilabelPresenting(Presenting):
    worst_rows = WorstRows(Column(say("Wrong labels"), "{:.2g}".format), in_words=True)

    def target_in_brief(self, data: DataSummary) -> Message:
        return say_counted("{n:,} label", "{n:,} labels", len(_labels(data)))

    def target_in_full(self, data: DataSummary) -> Message:
        if data.target == ", ".join(_labels(data)):
            return say("several labels: {labels}", labels=_sizes(data, 20))
        return say(
            "{target}, several labels: {labels}", target=data.target, labels=_sizes(data, 20)
        )

    def target_facts(self, data: DataSummary) -> list[tuple[Message, Message]]:
        target = say("{target} ({problem})", target=data.target, problem=say("several labels"))
        return [(say("Target"), target), (say("Rows with each label"), _sizes(data, 200))]

    def notes(self, result: Result) -> list[Message]:
        return [
            say("A macro score is the mean over the labels, each counting alike however rare."),
            say("A micro score pools all answers, so common labels count for more."),
        ]

    def share_columns(self, data: DataSummary) -> list[Column]:
        names = [*_labels(data)][:SHARES_SHOWN]
        return [Column(verbatim(shortened(name, 60)), "{:.1%}".format) for name in names]

    def sections(self, run: Run, drawn: Collection[str]) -> list[Section]:
        section = Section("labels", say("Each label"), f"{__package__}:labels.html")
        return [section] if run.finished and run.result.data.rows else []


def _labels(data: DataSummary) -> dict[str, int]:
    return MultilabelDataSummary.of(data).labels


def _sizes(data: DataSummary, most: int) -> Message:
    sizes = _labels(data).items()
    each = (say("{name} ({rows:,})", name=shortened(name, 120), rows=n) for name, n in sizes)
    return listing(each, most=most)
