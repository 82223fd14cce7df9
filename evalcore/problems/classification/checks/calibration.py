"""Probabilities that do not mean what they say."""

from collections.abc import Iterator

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.target import Target
from evalcore.core.wording import number, sentences
from evalcore.formats.base import Interval
from evalcore.models.anatomy import parts_of
from evalcore.problems.classification.probabilities.reliability import Reliability, reliability_of

_TOLERATED = 1.25  # as a factor, either way from 1
_SURE = 1.32  # stretches a 95% interval to 99%


def poor_calibration(facts: RunFacts) -> Iterator[Finding]:
    experiment, leaderboard = facts.experiment, facts.leaderboard
    if not (experiment and leaderboard and (model := leaderboard.focus)):
        return
    if not (found := reliability_of(experiment.reported, model)):
        return
    fault = _wrong_total(found, model, facts.dataset.target)
    if not (fault := fault or (_wrong_shape(found, model) if leaderboard.choice else None)):
        return
    # Training rows cannot calibrate a model for rows from elsewhere.
    fits = facts.fits.get(model) if facts.dataset.roles.in_test_file is None else None
    remedy = say("If the probabilities are used as such, calibrate them on rows like these.")
    if fits and not _is_calibrated(fits.model.estimator):
        remedy = say("If the probabilities are used as such, wrap it in CalibratedClassifierCV.")
    message = sentences(fault, say("Its ranking of rows can still be good."))
    yield Finding("poor_calibration", "warning", (), message, remedy)


def _is_calibrated(estimator: object) -> bool:
    return any("Calibrated" in type(part).__name__ for part in parts_of(estimator))


def _wrong_total(found: Reliability, model: str, target: Target) -> Message | None:
    """Where positives are rare, probabilities can be several times too high, yet off by little."""
    if target.positive is None or not _is_off(found.numbers.observed_over_expected):
        return None
    values = {
        "model": model,
        "label": target.classes[target.positive],
        "expected": f"{found.expected:,.0f}",
        "observed": f"{found.observed:,.0f}",
    }
    if target.weight:
        return say(
            "The probabilities of {model} add up to {expected} '{label}' rows by weight, where "
            "there are {observed}.",
            **values,
        )
    return say(
        "The probabilities of {model} add up to {expected} '{label}' rows, where there are "
        "{observed}.",
        **values,
    )


def _wrong_shape(found: Reliability, model: str) -> Message | None:
    if _is_off(slope := found.numbers.slope) and (slope.value or 0) < 1:
        return say(
            "The probabilities of {model} are too extreme (calibration slope {slope}, where 1 is "
            "right).",
            model=model,
            slope=number(slope.value),
        )
    if found.error > 0.05 + found.noise:
        return say(
            "The probabilities of {model} are off by {error:.2f} on average.",
            model=model,
            error=found.error,
        )
    return None


def _is_off(score: Interval) -> bool:
    if score.value is None or score.low is None or score.high is None:
        return False
    reach = score.high - score.value if score.value < 1 else score.value - score.low
    return not 1 / _TOLERATED <= score.value <= _TOLERATED and abs(score.value - 1) > _SURE * reach


CHECKS = (Check(("poor_calibration",), poor_calibration),)
