"""Columns that give away when the event came, or whether it did."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array, evenly
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions
from evalcore.core.seam.splitting import Leak
from evalcore.metrics.scoring import measure
from evalcore.problems.survival.metrics.declared import CONCORDANCE
from evalcore.problems.survival.outcomes import risk_outputs, split_truth
from evalcore.structure.leak_sample import ROWS
from evalcore.structure.partial_leaks import marks_an_outcome, sampled

_ALONE = 0.97
_FEWEST_EVENTS = 20


def find_leaks(dataset: Dataset) -> list[Leak]:
    frame, y = sampled(dataset)
    seen, found = split_truth(y)[1], [*_in_order(dataset, frame, y)]
    if 0 < seen.sum() < len(seen):
        outcomes = {say("yes"): seen, say("no"): ~seen}
        event = dataset.target.own.event
        found += filter(None, (marks_an_outcome(frame[name], event, outcomes) for name in frame))
    return found


def _in_order(dataset: Dataset, frame: pd.DataFrame, y: Array) -> Iterator[Leak]:
    """As the duration in another unit does."""
    for name, column in frame.select_dtypes("float").items():
        rows = np.flatnonzero(column.notna())
        rows = rows[evenly(len(rows), ROWS)]
        if y[rows, 1].sum() < _FEWEST_EVENTS:
            continue
        risks = Predictions(dataset.target, rows, y[rows], risk_outputs(column.to_numpy()[rows]))
        value = measure([CONCORDANCE], risks.unweighted())[0, 0]
        if (value := max(value, 1 - value)) >= _ALONE:
            evidence = say(
                "'{name}' alone predicts '{target}' suspiciously well (concordance {value:.3f}).",
                name=name,
                target=dataset.target.name,
                value=value,
            )
            yield Leak((str(name),), evidence)
