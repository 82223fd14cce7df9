"""What would go wrong in using the model: for some people, in money, or as probabilities."""

from collections.abc import Iterator

from evalcore.analysis.segments import gap_in_words
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.notes import Finding
from evalcore.core.target import Target
from evalcore.core.wording import number
from evalcore.formats.result import Interval
from evalcore.problems.classification.cutoffs import Cutoffs
from evalcore.problems.classification.metrics.labels import SELECTION_RATE
from evalcore.problems.classification.probabilities.reliability import Reliability

_TOLERATED = 1.25  # as a factor, either way from 1
_SURE = 1.32  # stretches a 95% interval to 99%


def segment_gap(facts: RunFacts) -> Iterator[Finding]:
    """A selection rate should differ where the truth does, so its gap is shown but no fault."""
    gaps = [gap for gap in facts.gaps if gap.beyond_noise and gap.metric != SELECTION_RATE.name]
    for column in dict.fromkeys(gap.column for gap in gaps):
        assert facts.experiment
        gap = next(gap for gap in gaps if gap.column == column)
        label = facts.experiment.measures.named(gap.metric).label
        yield Finding(
            "segment_gap",
            "warning",
            (column,),
            f"{gap_in_words(gap, facts.segments, label)}. That gap is beyond noise.",
            "Decide whether it is acceptable. A gate with `segment` and `max_gap` holds it.",
        )


def costly_threshold(facts: RunFacts) -> Iterator[Finding]:
    experiment, leaderboard = facts.experiment, facts.leaderboard
    if not (
        experiment and experiment.measures.prices and leaderboard and (model := leaderboard.focus)
    ):
        return
    cost, cutoffs = (
        leaderboard.scores[model]["cost"],
        Cutoffs.of(experiment.reported.models[model].pooled),
    )
    if cutoffs is None or cost.low is None or experiment.spec.threshold in ("cost", "saving"):
        return
    threshold, least = cutoffs.cheapest(experiment.measures.prices)
    if least < min(cost.low, 0.9 * (cost.value or 0)):
        best = number(threshold)
        yield Finding(
            "costly_threshold",
            "warning",
            (),
            f"The mistakes of {model} cost {number(cost.value)} a row, and would cost about "
            f"{number(least)} at a threshold of {best}.",
            "Set `threshold: cost`, to tune it inside each training fold."
            if model in facts.fits
            else f"That flatters a little, as it was picked on these rows: try {best} on others.",
        )


def poor_calibration(facts: RunFacts) -> Iterator[Finding]:
    if not (facts.experiment and facts.leaderboard and (model := facts.leaderboard.focus)):
        return
    found = facts.experiment.reliability.get(model)
    if not (
        found and (fault := _fault(found, facts.dataset.target, bool(facts.leaderboard.choice)))
    ):
        return
    # Training rows cannot calibrate a model for rows from elsewhere.
    fits = facts.fits.get(model) if facts.dataset.roles.in_test_file is None else None
    yield Finding(
        "poor_calibration",
        "warning",
        (),
        f"The probabilities of {model} {fault}. Its ranking of rows can still be good.",
        "If the probabilities are used as such, "
        + (
            "wrap it in CalibratedClassifierCV."
            if fits and "Calibrated" not in fits.model.description
            else "calibrate them on rows like these."
        ),
    )


def _fault(found: Reliability, target: Target, works: bool) -> str | None:
    ratio, slope = found.numbers.observed_over_expected, found.numbers.slope
    # Where positives are rare, probabilities can be several times too high and yet off by little.
    if target.positive is not None and _is_off(ratio):
        rows = f"'{target.classes[target.positive]}' rows{' by weight' if target.weight else ''}"
        return f"add up to {found.expected:,.0f} {rows}, where there are {found.observed:,.0f}"
    if works and _is_off(slope) and (slope.value or 0) < 1:
        return f"are too extreme (calibration slope {number(slope.value)}, where 1 is right)"
    if works and found.error > 0.05 + found.noise:
        return f"are off by {found.error:.2f} on average"
    return None


def _is_off(score: Interval) -> bool:
    if score.value is None or score.low is None or score.high is None:
        return False
    reach = score.high - score.value if score.value < 1 else score.value - score.low
    return not 1 / _TOLERATED <= score.value <= _TOLERATED and abs(score.value - 1) > _SURE * reach


CHECKS = (
    Check(("segment_gap",), segment_gap),
    Check(("costly_threshold",), costly_threshold),
    Check(("poor_calibration",), poor_calibration),
)
