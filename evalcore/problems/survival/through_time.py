"""The Brier score and the AUC at each time, with their intervals and paired tests."""

from dataclasses import replace

import numpy as np

from evalcore.core.arrays import evenly
from evalcore.formats.base import Interval
from evalcore.problems.survival.metrics.declared import auc_at, brier_at
from evalcore.problems.survival.stored import AtTime, Lead
from evalcore.statistics.comparisons import compare
from evalcore.statistics.estimates import estimate
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.intervals import to_interval

MOST_TIMES = 12


def scores_at_times(held_out: HeldOutSet, order: list[str], leader: str | None) -> list[AtTime]:
    if not len(held_out.rows):
        return []
    times = held_out.dataset.target.own.times
    held_out = replace(held_out, most_draws=int(np.clip(4e6 / len(held_out.rows), 100, 1_000)))
    shown = evenly(len(times), MOST_TIMES).tolist()
    metrics = {at: {"brier": brier_at(at), "auc": auc_at(at)} for at in shown}
    every = [metric for own in metrics.values() for metric in own.values()]
    found = {model: estimate(held_out, model, every) for model in order}

    def score(model: str, name: str) -> Interval:
        return to_interval(held_out, model, found[model][name])

    def lead(model: str, name: str) -> Lead:
        pair = compare(held_out, {m: own[name] for m, own in found.items()}, str(leader), model)
        return Lead(value=pair.difference, low=pair.low, high=pair.high, p_value=pair.p_value)

    rivals = [model for model in order if leader and model != leader]
    return [
        AtTime(
            time=times[at],
            models={m: {key: score(m, one.name) for key, one in own.items()} for m in order},
            leader=leader,
            leads={m: {key: lead(m, one.name) for key, one in own.items()} for m in rivals},
        )
        for at, own in metrics.items()
    ]
