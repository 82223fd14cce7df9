"""Choosing where to cut the positive class's scores."""

import numpy as np

from evalcore.core.arrays import evenly
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure

_THRESHOLDS_TRIED = 100


def best_threshold(metric: Metric, predictions: Predictions) -> float:
    if predictions.scores is None:
        raise ValueError(say("a threshold needs predict_proba or decision_function"))
    given = predictions.scores[:, predictions.target.positive]
    scores = np.unique(given)
    between = np.concatenate(
        [[scores[0] - 1e-9], (scores[:-1] + scores[1:]) / 2, [scores[-1] + 1e-9]]
    )
    # Cuts spread evenly over all rows would step over a rare class, so it gets its own.
    rare = predictions.truth == np.bincount(predictions.truth, minlength=2).argmin()
    own = np.searchsorted(scores, np.unique(given[rare]))
    cuts = [evenly(len(between), _THRESHOLDS_TRIED), own[evenly(len(own), _THRESHOLDS_TRIED)]]
    tried = between[np.unique(np.concatenate([*cuts, cuts[1] + 1]))]
    values = metric.sign * np.array(
        [measure([metric], predictions.at_threshold(cut))[0, 0] for cut in tried]
    )
    if np.isnan(values).all():
        raise ValueError(
            say(
                "{metric} is undefined at every threshold: {reason}",
                metric=metric.name,
                reason=metric.undefined,
            )
        )
    tied = tried[values == np.nanmax(values)]
    return float(tied[len(tied) // 2])
