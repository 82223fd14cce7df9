"""A result in a few plain words and cells, for the terminal and the Prefect UI alike."""

from collections import defaultdict
from pathlib import Path

from evalcore.analysis.segments import gap_in_words
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import count, listing, number, percent, span
from evalcore.formats.batch import BatchEntry, BatchSummary
from evalcore.formats.result import Decision, Interval, Result, Score
from evalcore.report.alternatives import beside

_MORE_METRICS = {
    "binary": ("accuracy", "f1"),
    "multiclass": ("accuracy", "f1"),
    "regression": ("mae", "r2"),
}


_HEADLINES: dict[Decision, str] = {
    "ship": "Recommended: {}",
    "ship_with_doubts": "Recommended, with doubts: {}",
    "unproven": "No model is shown to work yet",
    "ship_none": "No model is worth shipping",
    "no_score": "No model has a score",
}
_OUTCOMES: dict[Decision, str] = {
    "ship": "{}",
    "ship_with_doubts": "{}, with doubts",
    "unproven": "none yet",
    "ship_none": "none",
    "no_score": "none",
}


def headline(result: Result) -> str:
    verdict = result.verdict
    if not result.gates_passed:
        return "Check before you decide: this run failed a gate"
    if not result.data.rows:
        return "No labels yet, so no score is measured"
    if result.distrust and verdict.decision != "no_score":
        return "Check before you decide: these scores may be misleading"
    if verdict.action:
        doubts = ", with doubts" if verdict.decision == "ship_with_doubts" else ""
        change = f"Replace {verdict.champion} with" if verdict.action == "replace" else "Keep"
        return f"{change} {result.choice}{doubts}"
    return _HEADLINES[verdict.decision].format(result.choice)


def recommendation(result: Result) -> str:
    """For a cell under the heading "Recommended"."""
    return _OUTCOMES[result.verdict.decision].format(result.choice)


def watch_lines(result: Result) -> list[tuple[str, str]]:
    """What changed, the gaps, the periods, the estimates and the drift, each with a label."""
    lines = [("Change", result.changes.text)] if result.changes else []
    if result.gaps and "segment_gap" not in (finding.code for finding in result.findings):
        gap = result.gaps[0]
        told = gap_in_words(gap, result.segments, result.metric_info[gap.metric].label)
        noise = "which is beyond noise" if gap.beyond_noise else "but no gap is beyond noise"
        lines.append(("Segments", f"{told}, {noise}."))
    model, label = result.watched or "", result.metric_info[result.metric].label
    measured = _by_period(result)
    if len(measured) > 1:
        sign = 1 if result.metric_info[result.metric].higher_is_better else -1
        worst, *_, best = sorted(measured, key=lambda name: sign * (measured[name].value or 0))
        latest = next(reversed(measured))
        shown = {
            which: f"{number(measured[name].value)} in {name}"
            for which, name in (("at best", best), ("at worst", worst), ("lately", latest))
        }
        told = listing(f"{text} {which}" for which, text in shown.items())
        lines.append(("Periods", f"The {label} of {model} was {told}."))
    for period in [period for period in result.periods if model in period.estimated][-1:]:
        score = period.estimated[model][result.metric]
        rows = "the unlabelled rows" + (f" of {period.period}" if result.periods[1:] else "")
        value = f"{number(score.value)} ({span(score.low, score.high)}). This is"
        told = f"{'none is given, as' if score.value is None else value} {score.reason}."
        lines.append(("Estimate", f"{label} of {model} on {rows}: {told}"))
    for found in result.drift[:1]:
        luck = ", which sampling alone could do" if found.may_be_luck else ""
        most = f"'{found.column}' moved most ({number(found.distance)})"
        lines.append(("Drift", f"{most}: {found.message}{luck}."))
    return lines


def _by_period(result: Result) -> dict[str, Interval]:
    found = {
        p.period: p.models.get(result.watched or "", {}).get(result.metric) for p in result.periods
    }
    return {name: score for name, score in found.items() if score and score.value is not None}


def focus_score(result: Result) -> tuple[str, Score] | None:
    """The ranking metric of the model to ship, or of the closest one, with its label."""
    score = result.models[result.focus].metrics.get(result.metric) if result.focus else None
    if score is None or score.value is None:
        return None
    whose = "" if result.choice else f" of {result.focus}"
    return f"{result.metric_info[result.metric].label}{whose}", score


def leaderboard(result: Result) -> list[list[str]]:
    """The header, then a row for each model."""
    info = result.metric_info
    more = [m for m in _MORE_METRICS[result.data.problem] if m != result.metric and m in info]
    labels = [result.label(metric) for metric in (result.metric, *more)]
    elsewhere = beside(result)
    titles = [other.title for other in elsewhere]
    rows = [["Model", labels[0], "95% interval", *titles, *labels[1:], "Note"]]
    for name, model in result.models.items():
        if model.status == "failed":
            rows.append([name, *[""] * (len(rows[0]) - 2), "failed"])
            continue
        main, *others = (model.metrics.get(m, Score(value=None)) for m in (result.metric, *more))
        notes = [
            "recommended" if name == result.choice else "",
            model.fit if model.fit != "good" and name != BASELINE else "",
        ]
        values = [number(other.scores[name].value) for other in elsewhere]
        values += [number(score.value) for score in others]
        note = ", ".join(filter(None, (*notes, answered_note(result, name))))
        rows.append([name, number(main.value), span(main.low, main.high), *values, note])
    return rows


def answered_note(result: Result, name: str) -> str:
    """Of a model that skipped some rows: the share that it answered, and its score on those."""
    if (model := result.models[name]).answered == 1:
        return ""
    own, share = model.where_answered.get(result.metric), percent(model.answered)
    if own is None or own.value is None:
        return f"answered {share} of the rows"
    return f"answered {share} of the rows, and scores {number(own.value)} on those"


def inputs(result: Result) -> list[str]:
    """What the models were given, those that got the same together."""
    alike = defaultdict(list)
    for name, model in result.models.items():
        if model.given:
            alike[model.given].append(name)
    return [f"{listing(names, most=50)}: {given}." for given, names in alike.items()]


def batch_rows(summary: BatchSummary) -> list[list[str]]:
    return [["Spec", "Recommended", "Score", "Outcome"], *map(_batch_row, summary.entries)]


def _batch_row(entry: BatchEntry) -> list[str]:
    name, result = Path(entry.spec).name, entry.result
    if result is None:
        return [name, "", "", f"Failed: {entry.error}"]
    found = focus_score(result)
    score = f"{found[0]} {number(found[1].value)}" if found else ""
    return [name, recommendation(result), score, failure(result) or "Done"]


def failed_gates(result: Result) -> str:
    return " ".join(gate.message for gate in result.gates if not gate.passed)


def failure(outcome: Result | BatchSummary) -> str | None:
    """Why the exit status is not 0."""
    if isinstance(outcome, BatchSummary):
        bad = [Path(entry.spec).name for entry in outcome.entries if entry.exit_status]
        total = count(len(outcome.entries), "spec")
        return f"{len(bad)} of {total} failed: {listing(bad)}." if bad else None
    reasons = [f"A gate failed. {gates}"] if (gates := failed_gates(outcome)) else []
    reasons += [
        f"The model '{name}' failed: {model.error}"
        for name, model in outcome.models.items()
        if model.error
    ]
    return " ".join(reasons) or None
