"""What a figure is. Definitions import no matplotlib: they draw on the canvas they are given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.drawing import Drawing
from evalcore.core.seam.registry import problem_named
from evalcore.formats.details import Details, ModelDetails
from evalcore.formats.result import Result
from evalcore.formats.scores import Score
from evalcore.report.figures.palette import Look, model_looks

# What one panel is about: (), a model, a class, or a model and one of its parameters.
Subject = tuple[str, ...]


@dataclass(frozen=True)
class Run:
    """All that a report is drawn from."""

    result: Result
    details: Details

    @cached_property
    def looks(self) -> dict[str, Look]:
        return model_looks(self.result.models)

    @property
    def drawing(self) -> Drawing:
        return problem_named(self.result.data.problem).drawing

    @property
    def metric_label(self) -> Message:
        return self.label(self.result.metric)

    def label(self, metric: str) -> Message:
        return self.result.label(metric) if metric in self.result.metric_info else verbatim(metric)

    @property
    def higher_is_better(self) -> bool:
        return self.result.metric_info[self.result.metric].higher_is_better

    @property
    def metric_axis(self) -> Message:
        if self.higher_is_better:
            return say("{metric} (higher is better)", metric=self.metric_label)
        return say("{metric} (lower is better)", metric=self.metric_label)

    def score(self, model: str, metric: str | None = None) -> Score:
        return self.result.shown_score(model, metric or self.result.metric)

    def tables(self, model: str) -> ModelDetails:
        return self.details.models.get(model) or ModelDetails()

    @cached_property
    def finished(self) -> list[str]:
        return [name for name, model in self.result.models.items() if model.status == "ok"]

    @cached_property
    def contenders(self) -> list[str]:
        """The models worth a panel of their own: the baseline only when it is all there is."""
        return [name for name in self.finished if name != BASELINE] or self.finished

    def featured(self, most: int) -> list[str]:
        """The model in use, the one to ship, and then the leaders."""
        watched = [name for name in self.contenders if name == self.result.watched]
        return [*dict.fromkeys([*watched, *self.foremost(self.contenders), *self.contenders])][
            :most
        ]

    def having(self, table: Callable[[ModelDetails], object]) -> list[str]:
        return [name for name in self.contenders if table(self.tables(name))]

    def foremost(self, models: Sequence[str]) -> list[str]:
        """The one to draw where there is room for one, or none of none."""
        return [name for name in models if name == self.result.focus] or list(models[:1])


@dataclass(frozen=True)
class Chart:
    name: str
    section: str  # the id of the report's section that shows it
    title: Message
    reading: Message  # how to read it
    subjects: Callable[[Run], list[Subject]]  # one panel each; none where it does not apply
    # (canvas, run, *subject) -> what was drawn, for the alt text, with no full stop at its end
    draw: Callable[..., Message]


def chart(
    section: str, title: Message, reading: Message, subjects: Callable[[Run], list[Subject]]
) -> Callable[[Callable[..., Message]], Chart]:
    """Makes a Chart of the function that draws it. Its files take the function's name."""
    return lambda draw: Chart(draw.__name__, section, title, reading, subjects, draw)


def once(applies: object) -> list[Subject]:
    return [()] if applies else []


def each(names: Sequence[str]) -> list[Subject]:
    return [(name,) for name in names]
