"""Which way a column moves a model's prediction. Both stored documents hold such tables."""

from evalcore.core.messages import Message
from evalcore.formats.base import Stored


class EffectPoint(Stored):
    value: float | str  # a number, or a level
    effect: float  # the mean prediction for held-out rows, with the column set to that value


class Effect(Stored):
    column: str
    points: list[EffectPoint]
    model: str
    output: str  # what is predicted, as predictions.parquet calls it
    label: Message  # the same in words
    unit: str = ""  # that the column's cells are written with; 12% is the value 0.12
