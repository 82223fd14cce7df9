"""What the report gives a section each, in a line each: changes, gaps, periods and drift."""

from evalcore.analysis.segments import gap_in_words
from evalcore.core.messages import Message, say
from evalcore.core.wording import number, sentences, span
from evalcore.formats.result import Result


def watch_lines(result: Result) -> list[tuple[Message, Message]]:
    """Each with its label."""
    lines = [
        (say("Trial"), trial_note(result)),
        (say("Test"), deciding_test(result)),
        (say("Change"), result.changes.text if result.changes else None),
        (say("Segments"), _gap(result)),
        (say("Periods"), _periods(result)),
        (say("Estimate"), _estimate(result)),
        (say("Drift"), _drift(result)),
    ]
    return [(label, line) for label, line in lines if line is not None]


def trial_note(result: Result) -> Message | None:
    if not result.trial:
        return result.trial_reason
    return sentences(
        say("This run is a trial, so no later run is compared with it."),
        result.trial_reason,
        say("To make it count, set `trial: false`."),
    )


def deciding_test(result: Result) -> Message | None:
    if not (test := result.verdict.second_test):
        return None
    return say(
        "A second test shows that {model} beats the baseline, as the usual paired test is too weak "
        "here: {test}.",
        model=result.choice,
        test=test,
    )


def _gap(result: Result) -> Message | None:
    if not result.gaps or any(finding.code == "segment_gap" for finding in result.findings):
        return None
    gap = result.gaps[0]
    return gap_in_words(gap, result.segments, result.metric_info[gap.metric].label)


def _periods(result: Result) -> Message | None:
    model, info = result.watched or "", result.metric_info[result.metric]
    scores = {p.period: p.models.get(model, {}).get(result.metric) for p in result.periods}
    values = {name: s.value for name, s in scores.items() if s and s.value is not None}
    if len(values) < 2:
        return None
    sign = 1 if info.higher_is_better else -1
    worst, *_, best = sorted(values, key=lambda name: sign * values[name])
    latest = next(reversed(values))
    return say(
        "The {metric} of {model} was {best} in {best_period} at best, {worst} in {worst_period} "
        "at worst and {latest} in {latest_period} lately.",
        metric=info.label,
        model=model,
        best=number(values[best]),
        best_period=best,
        worst=number(values[worst]),
        worst_period=worst,
        latest=number(values[latest]),
        latest_period=latest,
    )


def _estimate(result: Result) -> Message | None:
    model = result.watched or ""
    if not (period := next((p for p in reversed(result.periods) if model in p.estimated), None)):
        return None
    score, rows = period.estimated[model][result.metric], say("the unlabelled rows")
    if result.periods[1:]:
        rows = say("the unlabelled rows of {period}", period=period.period)
    about = {"metric": result.metric_info[result.metric].label, "model": model, "rows": rows}
    if score.value is None:
        return say(
            "{metric} of {model} on {rows}: none is given, as {reason}.",
            reason=score.reason,
            **about,
        )
    return say(
        "{metric} of {model} on {rows}: {value} ({interval}). This is {caveat}.",
        value=number(score.value),
        interval=span(score.low, score.high),
        caveat=score.reason,
        **about,
    )


def _drift(result: Result) -> Message | None:
    if not result.drift:
        return None
    most = result.drift[0]
    about = {"column": most.column, "distance": number(most.distance), "how": most.message}
    if most.may_be_luck:
        return say(
            "'{column}' moved most ({distance}): {how}, which sampling alone could do.", **about
        )
    return say("'{column}' moved most ({distance}): {how}.", **about)
