"""Scores of some of the rows, in `result.json`: by period, segment or size of prediction."""

from evalcore.core.messages import Message
from evalcore.formats.base import Interval, Intervals, Stored


class Period(Stored):
    period: Message
    rows: int
    labelled: int  # of those, the rows that `models` were scored on
    models: Intervals = {}
    estimated: Intervals = {}  # of the rows with no label: never a measurement


class Segment(Stored):
    column: str
    level: Message
    rows: int
    models: Intervals
    too_few: dict[str, list[str]] = {}  # model -> metrics that rest on too few rows to be ranked


class Third(Stored):
    """Of the held-out rows, by the size of a model's prediction."""

    name: Message
    rows: int
    coverage: Interval
    width: Interval


class Coverage(Stored):
    aim: float
    by_size: dict[str, list[Third]]  # for each model that has intervals, but the baseline


class Gap(Stored):
    """Between the lowest and the highest level of a column, as `max_gap` reads it."""

    column: str
    model: str
    metric: str
    lower: Message
    higher: Message
    gap: float
    beyond_noise: bool  # whether any two levels differ, allowing for how many were looked at
    sure: list[Message] = []  # then two that do, the lower first: these two, if they do
