"""What several labels add to the findings, the result and the stored rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.analysis.distances import Move
from evalcore.analysis.experiment import Experiment
from evalcore.analysis.row_tables import outputs_in, score_columns
from evalcore.core.arrays import Array, digest
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, PREDICTIONS, Predictions, Threshold
from evalcore.core.seam.examining import Examining
from evalcore.core.seam.registry import problem_named
from evalcore.core.target import Target
from evalcore.formats.details import Details
from evalcore.formats.result import DataSummary, Result
from evalcore.metrics.metric import Metric
from evalcore.problems.multilabel.cells import JOINER, in_a_cell, joined_tags
from evalcore.problems.multilabel.checks import CHECKS
from evalcore.problems.multilabel.each_label import scores_by_label
from evalcore.problems.multilabel.metrics import METRICS
from evalcore.problems.multilabel.presenting import SHARES_SHOWN
from evalcore.problems.multilabel.quick_models import QuickLabellers
from evalcore.problems.multilabel.stored import MultilabelDataSummary
from evalcore.problems.multilabel.thresholds import usual_cut
from evalcore.results.figure_tables.shares import split_shares
from evalcore.spec.model import Spec


class MultilabelExamining(Examining):
    checks = CHECKS
    quick_models = QuickLabellers()

    def readable(self, target: Target, values: Array) -> pd.Series:
        return pd.Series(joined_tags(target.classes, values))

    def to_columns(self, predictions: Predictions) -> dict[str, Any]:
        labels = predictions.target.classes

        def cells(values: Array | None) -> Any:
            if values is None or values.ndim == 1:  # as new rows have no truth
                return pd.array([None] * len(predictions), dtype="str")
            return pd.array(joined_tags(labels, values), dtype="str")

        columns = {"truth": cells(predictions.truth), "prediction": cells(predictions.prediction)}
        return columns | score_columns(predictions, labels)

    def out_of_fold(
        self, mean: Predictions, each: Predictions, threshold: Threshold | None
    ) -> dict[str, Any]:
        """A row's labels follow its mean scores, where single ones followed theirs."""
        if mean.scores is not None and each.prediction is not None:
            usual = each.at_threshold(usual_cut(each)).outputs[PREDICTIONS]
            if np.array_equal(each.prediction, usual):
                mean = mean.at_threshold(usual_cut(each))
            elif threshold is not None:
                mean = mean.at_threshold(threshold)
        return self.to_columns(mean)

    def stored_target(self, plain: Target, result: Result, spec: Spec) -> Target:
        return replace(plain, classes=tuple(MultilabelDataSummary.of(result.data).labels))

    def from_columns(
        self, table: pd.DataFrame, data: DataSummary, target: Target
    ) -> Predictions | None:
        if tuple(MultilabelDataSummary.of(data).labels) != (labels := target.classes):
            return None

        def matrix(cells: pd.Series) -> Array:
            codes, texts = pd.factorize(cells)
            names = [*map(in_a_cell, labels)]
            sets = [np.isin(names, text.split(JOINER)) for text in texts]
            return np.array(sets, np.int8).reshape(-1, len(labels))[codes]

        prediction = None if table["prediction"].isna().any() else matrix(table["prediction"])
        outputs = outputs_in(table, labels, prediction)
        return Predictions(target, table["row"].to_numpy(), matrix(table["truth"]), outputs)

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        target = dataset.target
        labels = dict(zip(target.classes, dataset.y.sum(axis=0).tolist(), strict=True))
        whole = all(name in target.name for name in target.columns)  # a long name is cut short
        return {"labels": labels} | ({} if whole else {"asked": {"labels": digest(*labels)[:8]}})

    def counts(self, data: DataSummary) -> dict[Message, int]:
        labels = MultilabelDataSummary.of(data).labels.items()
        having = {say("rows with '{label}'", label=name): n for name, n in labels}
        return having | {say("rows without '{label}'", label=k): data.rows - n for k, n in labels}

    def model_entries(self, experiment: Experiment, model: str) -> dict[str, Any]:
        entries: dict[str, Any] = {"per_label": scores_by_label(experiment.reported, model)}
        folds = experiment.fits[model].of("fold") if model in experiment.fits else []
        tuned = [own for fit in folds if isinstance(own := fit.result.threshold, dict)]
        if tuned and model != BASELINE:
            entries["thresholds"] = pd.DataFrame(tuned).median().to_dict()
        return entries

    def with_tables(self, experiment: Experiment, details: Details) -> Details:
        shares = split_shares(
            experiment.dataset, experiment.design, lambda y: y.mean(axis=0)[:SHARES_SHOWN].tolist()
        )
        return details.model_copy(update={"shares": shares})

    def for_slices(self, metric: Metric, predictions: Predictions) -> tuple[Metric, Predictions]:
        """Like rows lack some labels and rank poorly under any model, so each row is judged."""
        if predictions.probabilistic:
            return METRICS["brier"], predictions
        name = "ranking_loss" if predictions.prediction is None else "hamming_loss"
        return METRICS[name], predictions

    def prediction_move(
        self, before: Predictions, now: Predictions, fitted: bool, alarms: float
    ) -> Move:
        """Of the label that has moved most."""
        move_of, labels = problem_named("binary").examining.prediction_move, now.target.classes
        moves = (
            move_of(_of_one_label(before, at), _of_one_label(now, at), fitted, alarms / len(labels))
            for at in range(len(labels))
        )
        most = max(filter(None, moves), key=lambda move: (move.beyond_chance, move.distance))
        return most.one_of(len(labels))


def _of_one_label(predictions: Predictions, at: int) -> Predictions:
    label = predictions.target.classes[at]
    outputs = {
        name: own[:, at] if name == PREDICTIONS else np.column_stack([1 - own[:, at], own[:, at]])
        for name, own in predictions.outputs.items()
    }
    target = Target(label, "binary", ("", label), positive=1)
    return Predictions(target, predictions.rows, np.zeros(len(predictions), int), outputs)
