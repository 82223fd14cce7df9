"""A run beside earlier runs of the same name."""

import json
from collections.abc import Sequence

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.shifts import comparable_columns, shift_since
from evalcore.core.codes import INGREDIENTS
from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, number, sentences, span
from evalcore.formats.changes import Changes, ColumnShift, Ingredient, ScoreChange
from evalcore.formats.result import Result
from evalcore.history.earlier import History
from evalcore.history.sureness import Change, change_since
from evalcore.spec.recording import spec_keys
from evalcore.store.references import is_void, measured_alike, score_of
from evalcore.store.remote import place
from evalcore.store.runs import open_run, stored_spec

_AFRESH = say("Earlier scores cannot be compared with these, so the history starts afresh.")


def what_changed(history: History, result: Result, experiment: Experiment) -> Changes | None:
    if not (last := _compared_with(history, result)):
        return None
    afresh = any(last is run for run in history.split_otherwise)
    changed, doubts = _differences(last, result, afresh), []
    keys, columns = list[str](), list[ColumnShift]()
    try:
        keys = _differing_keys(last, experiment)
    except FoldwiseError:
        doubts.append(say("That run's spec cannot be read, so the keys that differ are not known."))
    try:
        if "data" in changed and last.data.rows and result.data.rows:
            columns = _shifted_columns(last, experiment)
    except FoldwiseError:  # an old run's damage must not cost this one its report
        doubts.append(say("That run's details cannot be read, so shifted columns are not known."))
    if newer := [run_id for run_id in history.unread if run_id > last.run_id]:
        doubts.append(
            say("The later run {run} cannot be read, and is left out of this.", run=newer[-1])
        )

    latest = max(run.run_id for run in (*history.runs, *history.split_otherwise))
    told = [_opening(changed, keys, is_latest=last.run_id == latest)]
    if keys:
        named = listing(say("`{key}`", key=key) for key in keys)
        told.append(say("The spec differs in {keys}.", keys=named))
    if afresh and last.method.description != result.method.description:
        methods = {"then": last.method.description, "now": result.method.description}
        told.append(say("The method was {then}; it is {now}.", **methods))
    compared = {} if afresh else _models_compared(last, result)
    changes = {
        model: change_since(
            [last], then, result, experiment, model, result.metric, history.pairings
        )
        for model, then in compared.items()
    }
    if changes:
        alarming = [gate.model for gate in result.gates if not gate.passed]
        model = next(name for name in (*alarming, result.focus, *changes) if name in changes)
        label = result.metric_info[result.metric].label
        told.append(_in_words(compared[str(model)], str(model), label, changes[str(model)]))
    if afresh:
        told.append(_across_splits(history, last, experiment))
    if any(change.unread for change in changes.values()):
        doubts.append(say("That run's predictions cannot be read, so the two are not paired."))
    return Changes(
        run_id=last.run_id,
        text=sentences(*told, *doubts),
        paired=bool(changes) and all(change.paired for change in changes.values()),
        changed=changed,
        keys=keys,
        scores=[
            ScoreChange(model=model, before=c.before, now=c.now, low=c.low, high=c.high)
            for model, c in changes.items()
            if compared[model] == model
        ],
        columns=columns,
    )


def _compared_with(history: History, result: Result) -> Result | None:
    """The last that passed its gates, among those it can be compared with; or else the latest."""
    apart, every = history.incomparable, (*history.runs, *history.split_otherwise)
    comparable = [run for run in every if run.run_id not in apart]
    runs = sorted(comparable or every, key=lambda run: run.run_id)
    passed = [run for run in runs if run.gates_passed]
    sound = [run for run in passed if not is_void(run, run.watched, result)]
    return (sound or passed or runs)[-1] if runs else None


def _across_splits(history: History, last: Result, experiment: Experiment) -> Message:
    for series in history.like_for_like:
        now = series.now
        for before in (run for run in series.earlier if run.run_id == last.run_id):
            if compared := _models_compared(before, now):
                model = str(now.watched if now.watched in compared else next(iter(compared)))
                then, label = compared[model], now.metric_info[now.metric].label
                change = change_since([before], then, now, experiment, model, now.metric)
                lead = say("The two runs are compared under a split that both were scored on.")
                return sentences(lead, _in_words(then, model, label, change))
    return _AFRESH


def _differences(last: Result, now: Result, afresh: bool) -> list[Ingredient]:
    ours, theirs = now.provenance, last.provenance
    same_spec = ours.spec_fingerprint == theirs.spec_fingerprint
    same_logged = ours.logged == theirs.logged or None in (ours.logged, theirs.logged)
    if ours.cells and ours.cells == theirs.cells:
        same_data = same_logged or not same_spec  # another spec reads other columns of it
    else:
        # A dataset's fingerprint holds its groups and times, so across splits it tells nothing.
        untold = afresh and not theirs.cells and now.data.rows == last.data.rows
        same_data = (now.data.fingerprint == last.data.fingerprint or untold) and same_logged
    same: dict[Ingredient, bool] = {
        "data": same_data,
        "spec": same_spec,
        "libraries": ours.versions == theirs.versions,
        "model": all(theirs.fitted.get(name, own) == own for name, own in ours.fitted.items()),
        "code": ours.code == theirs.code or None in (ours.code, theirs.code),
        "split": not afresh,
    }
    return [what for what in same if not same[what]]


def _differing_keys(last: Result, experiment: Experiment) -> list[str]:
    before, now = stored_spec(last), spec_keys(experiment.spec)

    def written(value: object) -> str:  # in which a NaN equals itself
        return json.dumps(value, default=str)

    keys = (key for key in now | before if key != "trial")  # which is told of by itself
    return [key for key in keys if written(now.get(key)) != written(before.get(key))]


def _opening(changed: Sequence[Ingredient], keys: Sequence[str], is_latest: bool) -> Message:
    unchanged: list[Ingredient] = ["data", "libraries"] if keys else ["data", "spec", "libraries"]
    things = listing(INGREDIENTS[what] for what in changed or unchanged)
    if changed and is_latest:
        return say("The {things} changed.", things=things)
    if changed:
        return say("Since the last run that passed its gates, the {things} changed.", things=things)
    if is_latest:
        return say("The {things} are the same.", things=things)
    return say(
        "Since the last run that passed its gates, the {things} are the same.", things=things
    )


def _models_compared(last: Result, result: Result) -> dict[str, str]:
    """Each with its name then. Runs with no model in common compare their choices."""

    def scored(model: str | None, then: str | None) -> bool:
        return bool(score_of(result, model, metric) and score_of(last, then, metric))

    if not measured_alike(last, result, metric := result.metric):
        return {}
    common = {name: name for name in result.models if name != BASELINE and scored(name, name)}
    if common or not scored(result.focus, last.focus):
        return common
    return {str(result.focus): str(last.focus)}


def _in_words(then: str, model: str, label: Message, change: Change) -> Message:
    values = {"metric": label, "model": model, "now": number(change.now)}
    if then == model and change.now == change.before:
        return say("The {metric} of {model} is still {now}.", **values)
    values["before"] = number(change.before)
    moved = say("The {metric} of {model} went from {before} to {now}", **values)
    if then != model:
        moved = say(
            "The {metric} went from {before} for {then} to {now} for {model}", then=then, **values
        )
    if change.low is None or change.high is None:
        return say("{statement}.", statement=moved)
    if change.erupted and change.low <= 0 <= change.high:  # that is no sampling noise
        return say("{statement}.", statement=moved)
    values = {
        "statement": moved,
        "interval": span(change.low, change.high, signed=True),
        "pairing": say("paired on the rows that both tested")
        if change.paired
        else say("not paired"),
    }
    if change.low <= 0 <= change.high:
        return say("{statement}, which is within sampling noise ({interval}; {pairing}).", **values)
    return say("{statement}, which is beyond sampling noise ({interval}; {pairing}).", **values)


def _shifted_columns(last: Result, experiment: Experiment) -> list[ColumnShift]:
    before = open_run(place(last.run_dir or ""))[1].profile
    now = comparable_columns(experiment.dataset)
    shifts = [
        ColumnShift(column=verbatim(name), distance=1.0, message=state)
        for names, others, state in (
            (last.data.features, experiment.dataset.types, say("the column is no longer used")),
            (experiment.dataset.types, last.data.features, say("the column is new")),
        )
        for name in names
        if name not in others
    ]
    for name in (name for name in now if name in before):
        found = shift_since(name, before[name], last.data.rows, now[name])
        if found.may_be_luck:
            message = say("{shift}, which sampling alone could do", shift=found.message)
            found = found.model_copy(update={"message": message})
        if found.distance > 0.005:
            shifts.append(found)
    return sorted(shifts, key=lambda found: -found.distance)[:5]
