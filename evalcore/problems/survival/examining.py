"""What survival adds to the findings, the result and the figures' tables."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from evalcore.analysis.experiment import Experiment
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.arrays import Array, is_copy
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE, Predictions, Threshold
from evalcore.core.seam.examining import Examining
from evalcore.core.target import Target
from evalcore.core.wording import n_rows
from evalcore.formats.details import Details
from evalcore.formats.result import DataSummary, Result
from evalcore.problems.survival import figure_tables
from evalcore.problems.survival.cutoff import unit_of
from evalcore.problems.survival.outcomes import (
    FIT,
    SURVIVAL,
    FollowUp,
    at_times,
    risk_outputs,
    written,
)
from evalcore.problems.survival.quick_models import QuickRisks
from evalcore.problems.survival.stored import SurvivalDataSummary
from evalcore.problems.survival.through_time import scores_at_times
from evalcore.spec.model import Spec
from evalcore.statistics.leaderboard import Leaderboard

_REVERSED = 0.45
_RARE = 10  # events
_TURN = say(
    "A higher risk must mean an earlier event. If the model predicts a time or a chance of "
    "survival, give its negative."
)


def _reversed_scores(facts: RunFacts) -> Iterator[Finding]:
    for model, scores in facts.leaderboard.scores.items() if facts.leaderboard else ():
        score = scores["concordance"]
        if model != BASELINE and score.high is not None and score.high < _REVERSED:
            message = say(
                "The risks of {model} run the wrong way: its concordance is {value:.3f}, where "
                "guessing gives 0.5.",
                model=model,
                value=score.value,
            )
            yield Finding("reversed_scores", "serious", (), message, _TURN, (model,))


def _turn_them(facts: RunFacts, model: str) -> Message | None:
    return _TURN if any(model in own.models for own in _reversed_scores(facts)) else None


def _rare_event(facts: RunFacts) -> Iterator[Finding]:
    if (events := int(facts.dataset.y[:, 1].sum())) < _RARE:
        column = facts.dataset.target.own.event
        message = say(
            "The event in '{column}' is seen in only {rows}: too few to learn from or to score "
            "well.",
            column=column,
            rows=n_rows(events),
        )
        remedy = say("Collect more rows, or follow them for longer.")
        yield Finding("rare_event", "warning", (column,), message, remedy)


def _later_outcomes(facts: RunFacts) -> Iterator[Finding]:
    dataset, design = facts.dataset, facts.design
    if not (design and facts.trains) or dataset.target.own.unit == "none":
        return
    if all(dataset.moment_of(split) is None for split in design.all_splits):
        return
    names = {"target": dataset.target.name, "time": str(dataset.roles.time_column)}
    if unit := unit_of(dataset):
        message = say(
            "Each model learned only the outcomes that were known when its test rows began, with "
            "'{target}' counted from '{time}' (`duration_unit: {unit}`).",
            unit=verbatim(unit),
            **names,
        )
        remedy = say("If that is wrong, set `duration_unit` to another unit, or to none.")
    else:
        message = say(
            "Models may have learned outcomes that came after their test rows began, as it is not "
            "known how '{target}' is counted from '{time}'.",
            **names,
        )
        remedy = say(
            "Put the start dates in `time`, and set `duration_unit`, such as days; or steps, if "
            "both columns count in one unit. To keep those outcomes, set it to none."
        )
    yield Finding(
        "later_outcomes", "info" if unit else "warning", (*names.values(),), message, remedy
    )


class SurvivalExamining(Examining):
    truth_drifts = False  # later rows have always been followed for less time
    quick_models = QuickRisks()
    checks = (
        Check(("reversed_scores",), _reversed_scores, cure=_turn_them),
        Check(("rare_event",), _rare_event),
        Check(("later_outcomes",), _later_outcomes),
    )

    def readable(self, target: Target, values: Array) -> pd.Series:
        """A truth's duration, or a predicted risk."""
        return pd.Series(values if values.ndim == 1 else values[:, 0])

    def repeats_truth(self, logged: Predictions) -> Array:
        """A risk may be a copy of the event, or of the duration with either sign."""
        durations, events = logged.truth.T
        copies = is_copy(logged.said, events), is_copy(abs(logged.said), durations)
        return max(copies, key=lambda rows: rows.sum())

    def to_columns(self, predictions: Predictions) -> dict[str, Any]:
        truth, outputs, times = predictions.truth, predictions.outputs, predictions.target.own.times
        chances = zip(times, outputs[SURVIVAL].T, strict=True) if SURVIVAL in outputs else ()
        answers = {"prediction": predictions.scores}
        answers |= {f"{SURVIVAL}:{written(time)}": own for time, own in chances}
        if truth.ndim == 1:  # of new rows, whose truth is only a count
            return answers
        return {
            "truth": truth[:, 0],
            **answers,
            "event": truth[:, 1] > 0,
            FIT: outputs.get(FIT, -1),
        }

    def out_of_fold(
        self, mean: Predictions, each: Predictions, threshold: Threshold | None
    ) -> dict[str, Any]:
        return {name: own for name, own in self.to_columns(mean).items() if name != FIT}

    def stored_target(self, plain: Target, result: Result, spec: Spec) -> Target:
        data = SurvivalDataSummary.of(result.data)
        own = FollowUp(str(data.event), spec.positive, tuple(data.times), math.inf)
        return replace(plain, own=own._replace(coarse=data.coarse_times))

    def from_columns(self, table: pd.DataFrame, data: DataSummary, target: Target) -> Predictions:
        times, survival, fits = SurvivalDataSummary.of(data).times, None, table[FIT].to_numpy()
        chances = table.reindex(columns=[f"{SURVIVAL}:{written(time)}" for time in times])
        if chances.notna().any(axis=None):
            survival = at_times(chances.to_numpy(float), tuple(times), target.own.times)
        risk, truth = table["prediction"].to_numpy(), table[["truth", "event"]].to_numpy(float)
        outputs = risk_outputs(risk, survival, fits if (fits >= 0).all() else None)
        return Predictions(target, table["row"].to_numpy(), truth, outputs)

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        own = dataset.target.own
        asked = {"event": own.event, "positive": own.label}
        if own.times_matter:
            asked |= {"times": ", ".join(map(written, own.times)), "ties": own.coarse and "many"}
        return {
            "event": own.event,
            "events": int(dataset.y[:, 1].sum()),
            "times": list(own.times),
            "coarse_times": own.coarse,
            "asked": {key: value for key, value in asked.items() if value},
        }

    def counts(self, data: DataSummary) -> dict[Message, int]:
        return {say("rows with the event"): SurvivalDataSummary.of(data).events or 0}

    def result_entries(self, experiment: Experiment, leaderboard: Leaderboard) -> dict[str, Any]:
        order = list(leaderboard.order)
        return {"at_times": scores_at_times(experiment.reported, order, leaderboard.focus)}

    def with_tables(self, experiment: Experiment, details: Details) -> Details:
        return figure_tables.with_tables(experiment, details)
