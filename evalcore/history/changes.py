"""A run beside earlier runs of the same name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from evalcore.analysis.evidence import Evidence
from evalcore.analysis.figure_tables.profiles import chance_shift, columns_of, shift
from evalcore.documents.result import Changes, ColumnShift, Result, Score, ScoreChange
from evalcore.errors import InputError
from evalcore.inference.classical import quantile
from evalcore.inference.comparisons import compare
from evalcore.inference.estimates import estimate
from evalcore.inference.stage import HeldOut
from evalcore.metrics.registry import METRICS
from evalcore.records import BASELINE, Predictions
from evalcore.store.runs import open_run, survey
from evalcore.wording import listing, number, span


@dataclass(frozen=True)
class Change:
    """Now minus before, with its 95% interval where there is one."""

    before: float
    now: float
    low: float | None
    high: float | None
    paired: bool = False


@dataclass(frozen=True)
class History:
    runs: Sequence[Result] = ()  # oldest first
    unreadable: int = 0
    reframed: int = 0  # runs on the same target, with another problem or positive class


def read_history(out: Path, result: Result) -> History:
    """Earlier runs that answer the same question. The data, spec and libraries may differ."""
    data = result.data
    stored, unreadable = survey(out, result.name)
    every = [run for run in stored if run.data.target == data.target]
    runs = [r for r in every if (r.data.problem, r.data.positive) == (data.problem, data.positive)]
    return History(runs, len(unreadable), len(every) - len(runs))


def score_of(run: Result, model: str | None, metric: str) -> Score | None:
    """Of a named model, or of the one that the run chose or that came closest."""
    found = run.models.get(model or run.focus or "")
    score = found.metrics.get(metric) if found else None
    return score if score and score.value is not None else None


def change_since(
    earlier: Sequence[Result], result: Result, evidence: Evidence, model: str | None, metric: str
) -> Change:
    """From the mean of the earlier runs, all of which have this score."""
    now = score_of(result, model, metric)
    before = [score for run in earlier if (score := score_of(run, model, metric))]
    assert now and now.value is not None
    mean = float(np.mean([score.value or 0.0 for score in before]))
    errors = [_error(score) for score in (now, *before)]
    if np.isnan(errors).any():
        return Change(mean, now.value, None, None)
    # Runs on one table share their luck, so only distinct tables steady the mean.
    tables = len({run.data.fingerprint for run in earlier})
    parts = np.array([errors[0] ** 2, np.mean(np.square(errors[1:])) / tables])
    freedoms = np.array([_freedom(result), _freedom(earlier[0]) * tables])
    welch = parts.sum() ** 2 / (parts**2 / freedoms).sum()
    reach = quantile(welch) * float(np.sqrt(parts.sum()))
    low, high, paired = now.value - mean - reach, now.value - mean + reach, None
    same_rows = not earlier[1:] and earlier[0].method.fingerprint == result.method.fingerprint
    if same_rows and (paired := _paired(earlier[0], result, evidence, model, metric)):
        low, high = paired
    if metric in METRICS and METRICS[metric].tail_sensitive:
        # An error that explodes must not be excused by its own spread, which is lopsided.
        low = max(low, (now.low or 0.0) - max(score.high or 0.0 for score in before))
        high = min(high, (now.high or 0.0) - min(score.low or 0.0 for score in before))
    return Change(mean, now.value, low, high, paired=bool(paired))


def what_changed(earlier: Sequence[Result], result: Result, evidence: Evidence) -> Changes | None:
    if not earlier:
        return None
    last, metric = earlier[-1], result.metric
    changed = result.differences(last)
    changes = {
        model: change_since([last], result, evidence, model, metric)
        for model in result.models
        if model != BASELINE and score_of(last, model, metric) and score_of(result, model, metric)
    }
    paired = bool(changes) and all(change.paired for change in changes.values())
    text = (
        f"The {listing(changed)} changed."
        if changed
        else "The data, spec and libraries are the same."
    )
    if changes:
        model = result.focus if result.focus in changes else next(iter(changes))
        text += f" {_in_words(str(model), result.metric_info[metric].label, changes[str(model)])}"
    return Changes(
        run_id=last.run_id,
        text=text,
        paired=paired,
        changed=changed,
        scores=[
            ScoreChange(model=model, before=c.before, now=c.now, low=c.low, high=c.high)
            for model, c in changes.items()
        ],
        columns=_shifted_columns(last, evidence) if "data" in changed else [],
    )


def _in_words(model: str, label: str, change: Change) -> str:
    if change.now == change.before:
        return f"The {label} of {model} is still {number(change.now)}."
    moved = f"The {label} of {model} went from {number(change.before)} to {number(change.now)}"
    if change.low is None or change.high is None:
        return f"{moved}."
    noise = "within" if change.low <= 0 <= change.high else "beyond"
    rows = "paired on the same test rows" if change.paired else "not paired"
    interval = span(change.low, change.high, signed=True)
    return f"{moved}, which is {noise} sampling noise ({interval}; {rows})."


def _freedom(run: Result) -> int:
    one_test_set = run.method.final_test or run.method.splits == 1
    return run.data.rows if one_test_set else run.method.splits - 1


def _error(score: Score) -> float:
    """A standard error of 0, as perfect scores have, is no measure; the interval still is."""
    if score.low is None or score.high is None:
        return np.nan  # an error that was too unsound for an interval must not excuse a drop
    return score.se or (score.high - score.low) / 4


def _paired(
    last: Result, result: Result, evidence: Evidence, model: str | None, metric_name: str
) -> tuple[float, float] | None:
    stage = evidence.reported
    if stage.family == "bootstrap":  # its estimate needs the fit on all rows, which is not kept
        return None
    metric = next(metric for metric in evidence.measures.metrics if metric.name == metric_name)
    now = stage.models[model or str(result.focus)]
    before = _stored_predictions(last, model or str(last.focus), now)
    if before is None:
        return None
    both = replace(stage, models={"now": now, "before": before})
    estimates = {name: estimate(both, name, [metric])[metric_name] for name in both.models}
    # A metric can change under one name, as f_beta does with beta; then the runs do not pair.
    stored, again = score_of(last, model, metric_name), estimates["before"].value
    if not stored or again is None or not np.isclose(again, stored.value or 0.0):
        return None
    pair = compare(both, estimates, "now", "before")
    return None if pair.low is None or pair.high is None else (pair.low, pair.high)


def _stored_predictions(run: Result, model: str, like: HeldOut) -> HeldOut | None:
    """None unless they are of the same rows, in the same order."""
    file = Path(run.run_dir or "") / "predictions.parquet"
    try:
        table = pd.read_parquet(file, filters=[("model", "==", model), ("part", "==", "test")])
    except (OSError, ValueError):  # deleted or damaged: the runs are then shown as not paired
        return None
    now, classes = like.pooled, pd.Index(like.pooled.target.classes)

    def column(name: str) -> np.ndarray:
        return classes.get_indexer(table[name]) if len(classes) else table[name].to_numpy()

    if list(run.data.classes) != list(classes) or not np.array_equal(column("truth"), now.truth):
        return None
    prediction = None if table["prediction"].isna().any() else column("prediction")
    before = Predictions(now.target, now.rows, now.truth, prediction)
    for prefix in ("p", "score") if len(classes) else ():
        scores = table.reindex(columns=[f"{prefix}:{label}" for label in classes]).to_numpy(float)
        if not np.isnan(scores).any():
            before = replace(before, scores=scores, probabilistic=prefix == "p")
    ends = np.cumsum([len(part) for part in like.parts])
    return HeldOut([before.take(rows) for rows in np.split(np.arange(len(before)), ends[:-1])])


def _shifted_columns(last: Result, evidence: Evidence) -> list[ColumnShift]:
    try:
        before = open_run(Path(last.run_dir or ""))[1].profile
    except InputError:  # an old run's damage must not cost this one its report
        before = {}
    now = columns_of(evidence.dataset)
    noise = chance_shift(last.data.rows, len(evidence.dataset))
    shifts = [
        ColumnShift(column=name, distance=1.0, message=f"the column is {state}")
        for names, others, state in (
            (last.data.features, evidence.dataset.kinds, "no longer used"),
            (evidence.dataset.kinds, last.data.features, "new"),
        )
        for name in names
        if name not in others
    ]
    for name in (name for name in now if name in before):
        distance, message = shift(before[name], now[name])
        if distance > 0.005:
            message += ", which sampling alone could do" if distance <= noise else ""
            shifts.append(ColumnShift(column=name, distance=distance, message=message))
    return sorted(shifts, key=lambda found: -found.distance)[:5]
