"""What `evaluate` and `score` return."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.out_of_fold import out_of_fold
from evalcore.analysis.row_tables import predictions_table
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say, translate
from evalcore.core.predictions import Predictions
from evalcore.core.wording import sentences
from evalcore.fitting.pretrained.opening import MODEL_FILE
from evalcore.formats.details import Details, ModelDetails
from evalcore.formats.result import PIPELINE_FILE, Result
from evalcore.history.gates import check_gates
from evalcore.locale.languages import in_language
from evalcore.report.figures.effects import NO_EFFECTS
from evalcore.report.publishing import publish
from evalcore.report.run import summary_html
from evalcore.results.conclusion import with_worded_verdict
from evalcore.results.figure_tables.rows import own_predictions
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.store.remote import place
from evalcore.store.runs import survey


@dataclass(eq=False, repr=False)
class Evaluation:
    """A finished evaluation. Nothing is written or drawn until `save` is called.

    Its methods and `verdict` are public; its fields are not.
    """

    result: Result
    details: Details
    experiment: Experiment
    ranking: Leaderboard
    pickled_model: bytes | None = None
    pickled_pipeline: bytes | None = None

    @property
    def pickles(self) -> dict[str, bytes]:
        files = {MODEL_FILE: self.pickled_model, PIPELINE_FILE: self.pickled_pipeline}
        return {name: content for name, content in files.items() if content}

    @property
    def verdict(self) -> str:
        """Which model to choose and how sure that is, in plain words."""
        with in_language(self.result.language):
            return translate(self.result.verdict.text)

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return self.result.model_dump(mode="json")

    def save(self, out: str | Path = "reports") -> Path:
        """Compare with earlier runs in `out`, write the run and its report, and give its folder."""
        folder, dataset, name = place(out), self.experiment.dataset, self.result.name
        dataset.target.kind.reading.check_earlier_runs(dataset, name, partial(survey, folder, name))
        result = judged(self, folder)
        self.result = publish(result, self.details, self.experiment, self.pickles, folder)
        return place(str(self.result.run_dir))

    def leaderboard(self) -> pd.DataFrame:
        """A row for each model, best first: the ranking metric with its interval, then the rest."""
        rows = {}
        for name, model in self.result.models.items():
            values = {metric: score.value for metric, score in model.metrics.items()}
            if ranking := model.metrics.get(self.result.metric):
                values = {
                    self.result.metric: None,
                    "low": ranking.low,
                    "high": ranking.high,
                } | values
            rows[name] = values | {"fit": model.fit, "status": model.status, "error": model.error}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    def metrics(self) -> pd.DataFrame:
        """A row for each model and metric, with its interval and its training score."""
        return pd.DataFrame(
            {"model": name, "metric": metric} | score.model_dump()
            for name, model in self.result.models.items()
            for metric, score in model.metrics.items()
        )

    def comparisons(self) -> pd.DataFrame:
        """A row for each pair of models."""
        return pd.DataFrame(self.to_dict()["comparisons"])

    def findings(self) -> pd.DataFrame:
        """A row for each finding, the most severe first."""
        columns = ["code", "severity", "columns", "message", "remedy"]
        return pd.DataFrame(self.to_dict()["findings"], columns=columns)

    def predictions(self) -> pd.DataFrame:
        """A row for each held-out prediction: the content of `predictions.parquet`.

        For a frame, each has its row's label in the index, so that `.join(frame)` works.
        """
        table, dataset = predictions_table(self.experiment), self.experiment.dataset
        if dataset.raw.user_frame:
            table.index = dataset.raw.user_frame.features.index[
                np.searchsorted(dataset.rows, table.row)
            ]
        return table

    def out_of_fold(self, model: str | None = None) -> pd.DataFrame:
        """A row for each tested row, under its own index: `truth`, `prediction` and `p:LABEL`.

        Repeats are averaged. The default model is the one that the verdict is about.
        """
        own = self.result.models[name := self._finished(model or self.result.focus)]
        return out_of_fold(*self._held_out(name), own.thresholds or own.threshold)

    def importance(self, model: str | None = None) -> pd.DataFrame:
        """A row for each model and column: how much worse the score gets when it is shuffled."""
        return pd.DataFrame(
            {"model": name} | own.model_dump()
            for name, tables in self._inspected(model).items()
            for own in tables.importance
        )

    def effects(self, model: str | None = None) -> pd.DataFrame:
        """A row for each model, leading column and value, with the mean prediction there."""
        lines = [
            {"model": own.model, "column": own.column, "output": own.output} | point.model_dump()
            for tables in self._inspected(model).values()
            for own in tables.effects
            for point in own.points
        ]
        if not lines:
            raise InputError(NO_EFFECTS)
        return pd.DataFrame(lines)

    def _held_out(self, model: str) -> tuple[Predictions, pd.Index]:
        """With the index that their rows are places in."""
        frame, rows = self.experiment.dataset.raw.user_frame, self.experiment.dataset.rows
        index = frame.features.index if frame else pd.Index(rows, name="row")
        return own_predictions(self.experiment, model), index

    def _finished(self, model: str | None) -> str:
        names = [name for name, own in self.result.models.items() if own.status == "ok"]
        if model not in names:
            fault = say("No model '{model}' finished in this run.", model=model)
            raise InputError(sentences(fault, suggest(str(model), names)))
        return str(model)

    def _inspected(self, model: str | None) -> dict[str, ModelDetails]:
        every = self.details.models
        wanted = every if model is None else [self._finished(model)]
        if not (found := {name: every[name] for name in wanted if every[name].importance}):
            raise InputError(
                say(
                    "No importance was measured. It needs importance=True, a model that is trained "
                    "here, and test sets of three rows or more."
                )
            )
        return found

    def __repr__(self) -> str:
        return f"<Evaluation '{self.result.name}': {self.verdict}>"

    def _repr_html_(self) -> str:
        return summary_html(self.result)


def judged(evaluation: Evaluation, out: Path | None) -> Result:
    """With its gates checked, against the runs in `out` if there is one, and its verdict worded."""
    grounds = evaluation.experiment, evaluation.ranking
    return with_worded_verdict(check_gates(evaluation.result, *grounds, out), *grounds)
