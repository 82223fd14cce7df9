"""Each label's own scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.formats.base import Interval
from evalcore.metrics.metric import Metric
from evalcore.problems.multilabel.metrics import METRICS, f1, precision, recall
from evalcore.problems.multilabel.sums import Sums, Tally, of_sums
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.intervals import intervals_of

Table = Callable[[Sums], Array]  # weightings x labels


def _f1_rows(t: Tally) -> Array:
    """The n of a proportion with the variance of F1."""
    return (2 * t.tp + t.fp + t.fn) ** 2 / np.maximum(2 * (t.tp + t.fp + t.fn), 1e-300)


# Each score, and the rows that it rests on.
_SCORES: dict[str, tuple[Table, Table]] = {
    "roc_auc": (lambda s: s.each_ranked.roc_auc, lambda s: 2 * np.minimum(s.support, s.others)),
    "average_precision": (lambda s: s.each_ranked.average_precision, lambda s: s.support),
    "precision": (lambda s: precision(s.tally), lambda s: s.tally.tp + s.tally.fp),
    "recall": (lambda s: recall(s.tally), lambda s: s.support),
    "f1": (lambda s: np.where(s.support > 0, f1(s.tally), np.nan), lambda s: _f1_rows(s.tally)),
}


def scores_by_label(held_out: HeldOutSet, model: str) -> dict[str, dict[str, Interval]]:
    labels = held_out.dataset.target.classes
    metrics = [_of_one(name, at) for at in range(len(labels)) for name in _SCORES]
    found = intervals_of(held_out, model, metrics)
    return {
        label: {name: found[f"{name} {at}"] for name in _SCORES} for at, label in enumerate(labels)
    }


def _of_one(name: str, at: int) -> Metric:
    score, rows = (of_sums(partial(_column, table, at)) for table in _SCORES[name])
    macro, undefined = METRICS[name], say("no tested row has this label")
    if name == "precision":
        undefined = say("it never predicts this label")
    elif macro.shape == "rank":
        undefined = say("no split tests rows with and without this label")
    return replace(
        macro,
        name=f"{name} {at}",
        compute=score,
        counted_rows=rows,
        undefined=undefined,
        undefined_unsplit=macro.undefined_unsplit and say("these rows all have it, or all lack it"),
        caveat=Metric.caveat,
        caveat_of_splits=Metric.caveat_of_splits,
    )


def _column(table: Table, at: int, sums: Sums) -> Array:
    return table(sums)[:, at]
