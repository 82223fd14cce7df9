"""Where each label's scores are cut."""

from collections.abc import Callable

import numpy as np

from evalcore.core.arrays import Array, evenly
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions, Threshold
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.problems.multilabel.metrics import OF_TALLIES
from evalcore.problems.multilabel.sums import Sums, Tally

FEWEST_TO_TUNE = 3  # rows that have the label
_CUTS, _CUTS_OVER_ROWS, _PASSES = 100, 10, 3


def usual_cut(predictions: Predictions) -> float:
    return 0.5 if predictions.probabilistic else 0.0


def flagged_from(predictions: Predictions, threshold: Threshold) -> Predictions:
    labels = predictions.target.classes
    cuts = [threshold[label] for label in labels] if isinstance(threshold, dict) else threshold
    return predictions.with_prediction((np.asarray(predictions.scores) >= cuts).astype(np.int8))


def best_thresholds(metric: Metric, predictions: Predictions) -> dict[str, float]:
    """One label at a time is moved to its best cut, with the others where they are."""
    if (scores := predictions.scores) is None:
        raise ValueError(say("a threshold needs predict_proba or decision_function"))
    labels, truth = predictions.target.classes, predictions.truth
    cuts = dict.fromkeys(labels, usual_cut(predictions))
    counted = OF_TALLIES.get(metric.name)
    for _ in range(_PASSES if counted else 1):
        before = dict(cuts)
        tally = Sums.whole(flagged_from(predictions, cuts)).tally
        for at in np.flatnonzero(truth.sum(axis=0) >= FEWEST_TO_TUNE).tolist():
            label = labels[at]
            tried = _cuts(scores[:, at], truth[:, at], _CUTS if counted else _CUTS_OVER_ROWS)
            tried = np.append(tried, cuts[label])
            if counted:
                tallies = _at_each_cut(tally, predictions, at, tried)
                best = _best(metric, counted(tallies))
                tally = Tally(*(own[[best]] for own in tallies))
            else:
                score = _scorer(metric, predictions, cuts, label)
                best = _best(metric, np.array([*map(score, tried)]))
            cuts[label] = float(tried[best])
        if cuts == before:
            break
    return cuts


def _cuts(scores: Array, truth: Array, most: int) -> Array:
    """Cuts spread evenly over all rows would step over a rare label, so its rows get their own."""
    seen = np.unique(scores)
    between = np.concatenate([[seen[0] - 1e-9], (seen[:-1] + seen[1:]) / 2, [seen[-1] + 1e-9]])
    own = np.searchsorted(seen, np.unique(scores[truth == 1]))
    return between[np.union1d(evenly(len(between), most), own[evenly(len(own), most)])]


def _at_each_cut(now: Tally, predictions: Predictions, at: int, cuts: Array) -> Tally:
    """cuts x labels."""
    scores, truth = np.asarray(predictions.scores)[:, at], predictions.truth[:, at]
    order = np.argsort(scores)
    below = np.searchsorted(scores[order], cuts)
    fn, tn = (
        np.append(0, (predictions.relative_weights * side)[order].cumsum())
        for side in (truth, 1 - truth)
    )
    tallies = Tally(*(np.repeat(own, len(cuts), axis=0) for own in now))
    moved = fn[-1] - fn[below], tn[-1] - tn[below], fn[below], tn[below]
    for table, column in zip(tallies, moved, strict=True):
        table[:, at] = column
    return tallies


def _scorer(
    metric: Metric, predictions: Predictions, cuts: dict[str, float], label: str
) -> Callable[[float], float]:
    return lambda cut: measure([metric], flagged_from(predictions, cuts | {label: cut}))[0, 0]


def _best(metric: Metric, values: Array) -> int:
    """The last is the cut as it stands, which wins a tie. Of other equals, the middle one does."""
    merits = np.nan_to_num(metric.sign * values, nan=-1e300)
    tied = np.flatnonzero(merits >= merits.max() - 1e-12)
    return int(tied[-1] if tied[-1] == len(values) - 1 else tied[len(tied) // 2])
