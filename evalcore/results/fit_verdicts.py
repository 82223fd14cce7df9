"""Whether each trained model underfits or overfits, once it is known whose scores count."""

import math
from collections.abc import Collection

from evalcore.analysis.experiment import Experiment
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.fitting.results import predictions_of
from evalcore.formats.result import Result
from evalcore.metrics.scoring import measure, score_one
from evalcore.results.fit_quality import FitQuality, judge_fit
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.verdict.void import void

_NOT_JUDGED = None, say("Its score is void, so its fit cannot be judged.")


def with_fits_judged(result: Result, experiment: Experiment, leaderboard: Leaderboard) -> Result:
    """A void score is not judged, and no other model is found wanting beside it."""
    if not any(fit.result.train for own in experiment.fits.values() for fit in own.fits):
        return result  # a fit is judged by its score on its training rows
    voided = [name for name in experiment.fits if name != BASELINE and void(result, name)]
    sound = [name for name in leaderboard.order if name == BASELINE or not void(result, name)]
    judged: dict[str, tuple[FitQuality, Message]] = {}
    # The others are judged last, and as if there were no blend.
    for among in filter(None, (sound, [n for n in sound if n not in experiment.choosing.blends])):
        judged |= _judge(result, experiment, leaderboard, among)
    models = dict(result.models)
    for name, (fit, why) in (judged | dict.fromkeys(voided, _NOT_JUDGED)).items():
        models[name] = models[name].model_copy(update={"fit": fit, "fit_evidence": why})
    return result.model_copy(update={"models": models})


def _judge(
    result: Result, experiment: Experiment, leaderboard: Leaderboard, models: Collection[str]
) -> dict[str, tuple[FitQuality, Message]]:
    """On a standard metric, where a constant answer can be perfect on others."""
    dataset = experiment.dataset
    standard = dataset.target.kind.scoring.featured.judging_fits
    for metric in [*map(experiment.measures.named, standard)] or [leaderboard.metric]:
        scores = {name: result.models[name].metrics[metric.name] for name in models}
        test_scores = {
            name: score.value
            for name, score in scores.items()
            if name in experiment.fits or score.value is not None
        }
        if dataset.own_baseline:  # a fit is judged against knowing nothing
            guessed = predictions_of(experiment.fits[BASELINE].of("fold"), "test")
            test_scores[BASELINE] = score_one(metric, guessed[-1:] if experiment.final else guessed)
        if None not in test_scores.values():
            train = {name: score.train for name, score in scores.items()}
            perfect = metric.perfect
            if not math.isfinite(perfect):  # the user's own
                right = dataset.truths().with_prediction(dataset.y)
                perfect = float(measure([metric], right)[0, 0])
            beats, tunable = leaderboard.reported.beats, experiment.tunable
            judged = judge_fit(metric.label, perfect, train, test_scores, beats, tunable)
            return {n: f for n, f in judged.items() if n != BASELINE or not dataset.own_baseline}
    return {}
