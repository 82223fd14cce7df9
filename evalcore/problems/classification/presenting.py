"""Classes on the pages and in the terminal."""

from abc import abstractmethod
from collections.abc import Collection
from functools import partial

from evalcore.core.messages import Message, say, say_counted, verbatim
from evalcore.core.seam.presenting import Column, Presenting, Section, WorstRows
from evalcore.core.wording import commas, listing, n_rows, percent
from evalcore.formats.result import DataSummary, Result
from evalcore.problems.classification.figures.counts import class_counts
from evalcore.problems.classification.stored import BinaryResult
from evalcore.report.cells import probability, shortened
from evalcore.report.figures.definition import Run

MOST_NAMED = 200


class _ClassesPresenting(Presenting):
    worst_rows = WorstRows(Column(say("Probability of the truth"), probability), in_words=True)

    @property
    @abstractmethod
    def _name(self) -> Message: ...

    def target_in_full(self, data: DataSummary) -> Message:
        sizes = (say("{name} ({rows:,})", name=name, rows=n) for name, n in data.classes.items())
        return say(
            "{target}, {problem}: {classes}",
            target=data.target,
            problem=self._name,
            classes=listing(sizes, most=20),
        )

    def target_facts(self, data: DataSummary) -> list[tuple[Message, Message]]:
        target = say("{target} ({problem})", target=data.target, problem=self._name)
        sizes = [_size(data, name) for name in data.classes]
        classes = listing(sizes, most=MOST_NAMED) if sizes[MOST_NAMED:] else commas(sizes)
        return [(say("Target"), target), *([(say("Classes"), classes)] if sizes else [])]

    def share_columns(self, data: DataSummary) -> list[Column]:
        names = [*data.classes][:5]
        return [Column(verbatim(shortened(name, 60)), "{:.1%}".format) for name in names]

    def sections(self, run: Run, drawn: Collection[str]) -> list[Section]:
        models, priced = run.result.models, "saving" in run.result.metric_info
        predictions = Section(
            "predictions",
            say("Predictions"),
            f"{__package__}:predictions.html",
            {
                "calibrated": [name for name in run.finished if models[name].calibration],
                "counts": partial(class_counts, run),
            },
        )
        cutting = [name for name in run.contenders if models[name].threshold is not None]
        decisions = Section(
            "decisions",
            say("Thresholds and costs") if priced else say("Thresholds"),
            f"{__package__}:decisions.html",
            {
                "cutting": run.foremost(cutting),
                "prices": BinaryResult.of(run.result).prices,
                "priced": priced and "cost" in run.result.metric_info,
            },
        )
        return [section for section in (predictions, decisions) if section.id in drawn]


class BinaryPresenting(_ClassesPresenting):
    _name = say("binary")

    def target_in_brief(self, data: DataSummary) -> Message:
        return say("positive class: {name}", name=data.positive)

    def notes(self, result: Result) -> list[Message]:
        own = BinaryResult.of(result)
        if not (top := own.top):
            return [own.prices] if own.prices and result.metric_info[result.metric].prices else []
        notes = [say("A segment's top is taken from its own rows.")] if result.segments else []
        if not top.by_period:
            notes.append(say("The top is taken from each test set; with `by`, from each period."))
        return notes


class MulticlassPresenting(_ClassesPresenting):
    _name = say("multiclass")

    def target_in_brief(self, data: DataSummary) -> Message:
        return say_counted("{n:,} class", "{n:,} classes", len(data.classes))

    def notes(self, result: Result) -> list[Message]:
        return [
            say("A macro score is the mean over the classes, each counting alike however small.")
        ]


def _size(data: DataSummary, name: str) -> Message:
    shown, rows = shortened(name, 120), n_rows(data.classes[name])
    share = percent(data.classes[name] / (data.rows or 1))
    if name == data.positive:
        return say("{name} ({rows}, {share}, positive)", name=shown, rows=rows, share=share)
    return say("{name} ({rows}, {share})", name=shown, rows=rows, share=share)
