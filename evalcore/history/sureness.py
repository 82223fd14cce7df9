"""How far a score has moved since earlier runs, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import Message
from evalcore.formats.result import Result
from evalcore.formats.scores import Score
from evalcore.history.pairing import Noise, Pairings, paired_noise
from evalcore.statistics.classical import quantile
from evalcore.store.references import score_of


@dataclass(frozen=True)
class Change:
    """Now minus before, with its 95% interval where there is one."""

    before: float
    now: float
    low: float | None
    high: float | None
    paired: bool = False
    unread: Message | None = None  # why the earlier run's rows could not be looked at for pairing
    erupted: bool = False  # whether it is far worse than the earlier runs' own noise allows


def change_since(
    earlier: Sequence[Result],
    then: str,
    result: Result,
    experiment: Experiment,
    model: str,
    name: str,
    pairings: Pairings | None = None,
) -> Change:
    """From the mean score of the model `then` in the earlier runs, all of which have one.

    Only the predictions of a run's own split are stored, so other scores come with no `pairings`.
    """
    metric, now = experiment.measures.named(name), score_of(result, model, name)
    before = [score for run in earlier if (score := score_of(run, then, name))]
    assert now and now.value is not None
    mean = float(np.mean([score.value or 0.0 for score in before]))
    paired = unread = None
    try:
        if pairings is not None and not earlier[1:]:
            if (key := (earlier[0].run_id, then, model, name)) not in pairings:
                pairings[key] = paired_noise(earlier[0], then, experiment.reported, model, metric)
            paired = pairings[key]
    except FoldwiseError as error:
        unread = error.message
    if not (noise := paired or _unpaired_noise(earlier, before, result, now)):
        return Change(mean, now.value, None, None, unread=unread)
    reach = quantile(noise.freedom) * noise.se
    low, high = now.value - mean - reach, now.value - mean + reach
    ends = np.array([(score.low, score.high) for score in (now, *before)], float)
    if metric.shape == "loss" and np.isfinite(ends).all():
        # An error that explodes must not be excused by its own spread, which is lopsided.
        low, high = max(low, ends[0, 0] - ends[1:].max()), min(high, ends[0, 1] - ends[1:].min())
    widest = metric.bounds[1] - metric.bounds[0]
    low, high, fall = max(low, -widest), min(high, widest), metric.sign * (mean - now.value)
    erupted = bool(experiment.reported.blocks) and fall > _usual_reach(earlier[0], before, result)
    return Change(mean, now.value, low, high, bool(paired), unread, erupted)


def _usual_reach(first: Result, before: Sequence[Score], result: Result) -> float:
    """Twice what chance could move a score whose blocks were as steady as they used to be.

    One block that explodes widens the interval as much as it moves the score, and so hides in it.
    """
    se = np.max([standard_error(score) for score in before])
    fewer = max(1, first.method.splits / result.method.splits)
    return float(2 * quantile(freedom_of(first)) * se * np.sqrt(1 + fewer))


def _unpaired_noise(
    earlier: Sequence[Result], before: Sequence[Score], result: Result, now: Score
) -> Noise | None:
    errors = [standard_error(score) for score in (now, *before)]
    if np.isnan(errors).any() or not any(errors):
        return None
    # Runs on one table share their luck, so only distinct tables steady the mean.
    tables = len({run.data.fingerprint for run in earlier})
    parts = np.array([errors[0] ** 2, np.mean(np.square(errors[1:])) / tables])
    freedoms = np.array([freedom_of(result), freedom_of(earlier[0]) * tables])
    return Noise(float(np.sqrt(parts.sum())), parts.sum() ** 2 / (parts**2 / freedoms).sum())


def freedom_of(run: Result) -> int:
    one_test_set = run.method.final_test or run.method.splits == 1
    return run.data.rows if one_test_set else run.method.splits - 1


def standard_error(score: Score) -> float:
    """A standard error of 0, as perfect scores have, is no measure; the interval still is."""
    if score.low is None or score.high is None:
        return score.se or np.nan
    return score.se or (score.high - score.low) / 4
