"""What a run of several labels stores, beyond what any run does."""

from evalcore.formats.base import Interval, Stored


class MultilabelDataSummary(Stored):
    labels: dict[str, int] = {}  # the rows that have each


class MultilabelModelResult(Stored):
    per_label: dict[str, dict[str, Interval]] = {}  # label -> metric -> score
