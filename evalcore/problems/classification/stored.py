"""What the top of a list, and an order of classes, add to the stored documents."""

from evalcore.core.messages import Message
from evalcore.formats.base import Curve, Stored


class Top(Stored):
    k: float  # rows, or a share of them if under 1
    description: Message  # such as "top 50 a day"
    by_period: bool  # or else by test set


class BinaryResult(Stored):
    top: Top | None = None
    prices: Message | None = None  # of a false alarm and of a miss, as a sentence


class BinaryModelDetails(Stored):
    top_gains: Curve | None = None  # the share of positives caught, by the `k` of each list
    period_gains: list[Curve] = []  # the same for each of the latest periods


class MulticlassDataSummary(Stored):
    class_values: list[float | None] = []  # of ordered classes: each one's number, or its place
