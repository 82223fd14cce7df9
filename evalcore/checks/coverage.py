"""Prediction intervals that hold the truth less often than they promise, or are not there."""

from collections.abc import Iterator

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import sentences
from evalcore.formats.base import Interval
from evalcore.formats.breakdowns import Segment
from evalcore.metrics.intervals import COVERAGE, in_percent
from evalcore.statistics.gaps import sureness

# Times the promised share of misses. Conformal intervals promise it of all rows, not of each part.
_TOO_MANY_OVERALL, _TOO_MANY_IN_A_PART = 1.2, 1.5
_MOST_TOLD = 3


def low_coverage(facts: RunFacts) -> Iterator[Finding]:
    if not (facts.coverage and facts.leaderboard):
        return
    aim = facts.coverage.aim
    for model, thirds in facts.coverage.by_size.items():
        score = facts.leaderboard.scores[model][COVERAGE]
        overall = Interval(value=score.value, low=score.low, high=score.high)
        parts = [
            (say("the {third} of its predictions", third=own.name), own.coverage) for own in thirds
        ]
        parts += [
            (_named(own), own.models[model][COVERAGE])
            for own in facts.segments
            if COVERAGE not in own.too_few.get(model, ())
        ]
        short = [p for p in parts if _is_short(p[1], aim, _TOO_MANY_IN_A_PART, len(parts))]
        short = sorted(short, key=lambda part: part[1].value or 0)[:_MOST_TOLD]
        if _is_short(overall, aim, _TOO_MANY_OVERALL, 1):
            worse = (part for part in short if (part[1].value or 0) < (overall.value or 0))
            short = [(say("all held-out rows"), overall), *worse]
        if not short:
            continue
        (where, first), *others = short
        told = say(
            "The {aim} intervals of {model} hold the truth in only {share:.1%} of {where}.",
            aim=in_percent(aim),
            model=model,
            share=first.value,
            where=where,
        )
        more = (say("In {where} it is {share:.1%}.", where=w, share=s.value) for w, s in others)
        remedy = say("Widen them there before anyone relies on them.")
        if facts.experiment and model in facts.experiment.fits:
            remedy = say(
                "Raise `coverage`, or add a feature that tells those rows apart. If the rows are "
                "in time order, errors may be growing."
            )
        yield Finding("low_coverage", "warning", (), sentences(told, *more), remedy, (model,))


def _named(segment: Segment) -> Message:
    return say("the rows where '{column}' is '{level}'", column=segment.column, level=segment.level)


def _is_short(score: Interval, aim: float, too_many: float, looked_at: int) -> bool:
    if score.value is None or 1 - score.value < too_many * (1 - aim):
        return False
    return sureness(score, Interval(value=aim, low=aim, high=aim), looked_at) > 1


def no_intervals(facts: RunFacts) -> Iterator[Finding]:
    if not (facts.coverage and (experiment := facts.experiment) and len(facts.dataset)):
        return
    for model in experiment.reported.models:
        if model == BASELINE or model in facts.coverage.by_size:
            continue
        told = say("{model} gives no intervals, so its coverage is unknown.", model=model)
        remedy = say(
            "Name the columns of its bounds in `low` and `high`, or train it here with this "
            "`coverage`."
        )
        if fits := experiment.fits.get(model):
            warned = (w for fit in fits.of("fold") for w in fit.result.warnings)
            why = next((w.message for w in warned if w.code == "no_intervals"), None)
            told = sentences(told, why and say("The cause: {why}", why=why))
            remedy = say(
                "Intervals need further fits on parts of its training rows. Mend any error in "
                "those, give more rows, or lower `coverage`."
            )
        yield Finding("no_intervals", "warning", (), told, remedy, (model,))


CHECKS = (Check(("low_coverage",), low_coverage), Check(("no_intervals",), no_intervals))
