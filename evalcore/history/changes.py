"""A run beside earlier runs of the same name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evalcore.analysis.evidence import Evidence
from evalcore.analysis.shifts import chance_shift, comparable_columns, shift
from evalcore.documents.result import Changes, ColumnShift, Result, ScoreChange
from evalcore.errors import InputError
from evalcore.history.sureness import Change, change_since, measured_alike, score_of
from evalcore.records import BASELINE
from evalcore.store.remote import place
from evalcore.store.runs import open_run, survey
from evalcore.wording import listing, number, span


@dataclass(frozen=True)
class History:
    runs: Sequence[Result] = ()  # oldest first
    unreadable: int = 0
    reframed: int = 0  # runs on the same target, with another problem, positive class or weight


def read_history(out: Path, result: Result) -> History:
    """Earlier runs that answer the same question. The data, spec and libraries may differ."""
    data = result.data
    stored, unreadable = survey(out, result.name)
    every = [run for run in stored if run.data.target == data.target]
    runs = [run for run in every if run.data.question == data.question]
    return History(runs, len(unreadable), len(every) - len(runs))


def what_changed(earlier: Sequence[Result], result: Result, evidence: Evidence) -> Changes | None:
    if not earlier:
        return None
    metric = result.metric
    last = next((run for run in reversed(earlier) if run.gates_passed), earlier[-1])
    changed = result.differences(last)
    changes = {
        model: change_since([last], model, result, evidence, model, metric)
        for model in result.models
        if model != BASELINE and measured_alike(last, result, metric)
        if score_of(last, model, metric) and score_of(result, model, metric)
    }
    paired = bool(changes) and all(change.paired for change in changes.values())
    text = (
        f"The {listing(changed)} changed."
        if changed
        else "The data, spec and libraries are the same."
    )
    if last is not earlier[-1]:
        text = f"Since the last run that passed its gates, t{text[1:]}"
    if changes:
        alarming = [gate.model for gate in result.gates if not gate.passed]
        model = next(name for name in (*alarming, result.focus, *changes) if name in changes)
        text += f" {_in_words(str(model), result.metric_info[metric].label, changes[str(model)])}"
    both_labelled = last.data.rows and result.data.rows
    return Changes(
        run_id=last.run_id,
        text=text,
        paired=paired,
        changed=changed,
        scores=[
            ScoreChange(model=model, before=c.before, now=c.now, low=c.low, high=c.high)
            for model, c in changes.items()
        ],
        columns=_shifted_columns(last, evidence) if "data" in changed and both_labelled else [],
    )


def _in_words(model: str, label: str, change: Change) -> str:
    if change.now == change.before:
        return f"The {label} of {model} is still {number(change.now)}."
    moved = f"The {label} of {model} went from {number(change.before)} to {number(change.now)}"
    if change.low is None or change.high is None:
        return f"{moved}."
    noise = "within" if change.low <= 0 <= change.high else "beyond"
    rows = "paired on the rows that both tested" if change.paired else "not paired"
    interval = span(change.low, change.high, signed=True)
    return f"{moved}, which is {noise} sampling noise ({interval}; {rows})."


def _shifted_columns(last: Result, evidence: Evidence) -> list[ColumnShift]:
    try:
        before = open_run(place(last.run_dir or ""))[1].profile
    except InputError:  # an old run's damage must not cost this one its report
        before = {}
    now = comparable_columns(evidence.dataset)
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
            shifts.append(
                ColumnShift(column=name, distance=distance, message=message, chance=noise)
            )
    return sorted(shifts, key=lambda found: -found.distance)[:5]
