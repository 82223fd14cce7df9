"""What the searches inside the folds saw: each setting's curve, and how a race went."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from evalcore.core.messages import Message, say, verbatim
from evalcore.fitting.results import ModelFits, Trial
from evalcore.fitting.tuning import as_json
from evalcore.formats.details import Race, RacedSetting, ValidationCurve
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import defined
from evalcore.results.figure_tables.fit_curves import spread_of

_STRETCHES = 6  # that a range is drawn in
_SETTINGS_LISTED = 60


def tuning_curves(fits: ModelFits, metric: Metric) -> Iterator[ValidationCurve]:
    for key, values in fits.model.options.grid.items():
        if isinstance(values, list):
            points = {verbatim(value): [as_json({key: value})[key]] for value in values}
        else:
            points = _stretches([as_json(setting)[key] for setting in fits.model.search.candidates])
        curve = _curve(fits, metric, key, points)
        if len(points) > 1 and any(value is not None for value in curve.held_out):
            yield curve


def race(fits: ModelFits) -> Race | None:
    runs: dict[str, list[tuple[Trial, bool]]] = defaultdict(list)
    for result in (fit.result for fit in fits.of("fold")):
        for trial in result.trials:
            runs[repr(trial.params)].append((trial, trial.params == result.chosen))
    settings = [
        RacedSetting(
            params=own[0][0].params,
            dropped=Counter(trial.dropped for trial, _ in own if trial.dropped),
            finished=sum(not trial.dropped for trial, _ in own),
            chosen=sum(won for _, won in own),
        )
        for own in runs.values()
    ]
    if not any(setting.dropped for setting in settings):
        return None
    settings.sort(key=lambda s: (-s.chosen, -s.finished, s.dropped.get(1, 0)))
    return Race(tried=len(settings), settings=settings[:_SETTINGS_LISTED])


def _stretches(drawn: list[Any]) -> dict[Message, list[Any]]:
    if not all(isinstance(value, int | float) for value in drawn):
        return {}
    parts = [part.tolist() for part in np.array_split(np.unique(drawn), _STRETCHES) if len(part)]
    ends = ((f"{part[-1]:.3g}", part) for part in parts)
    return {say("to {end}", end=end) if part[1:] else verbatim(end): part for end, part in ends}


def _curve(
    fits: ModelFits, metric: Metric, key: str, points: dict[Message, list[Any]]
) -> ValidationCurve:
    """At each point, the best trial of each fold, so that the other settings are at their best."""
    train, held_out, spread = [], [], []
    for values in points.values():
        best = []
        for fit in fits.of("fold"):
            trials = [
                t for t in fit.result.trials if t.params[key] in values and t.validation is not None
            ]
            best += [max(trials, key=lambda t: metric.sign * (t.validation or 0))] if trials else []
        scores = np.array([(trial.train, trial.validation) for trial in best], float).reshape(-1, 2)
        means = scores.mean(axis=0) if best else (None, None)
        train.append(defined(means[0]))
        held_out.append(defined(means[1]))
        spread.append(spread_of(scores[:, 1]))
    return ValidationCurve(
        parameter=key, values=[*points], train=train, held_out=held_out, spread=spread, inner=True
    )
