"""A stored run, opened again as an Evaluation."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions
from evalcore.history.pairing import stored_index, stored_predictions
from evalcore.history.stored_run import StoredRun
from evalcore.pipeline.evaluation import Evaluation
from evalcore.store.remote import place
from evalcore.store.runs import open_run, runs_in
from evalcore.store.trials import standing


class StoredEvaluation(Evaluation):
    """It has the run's files in place of an experiment."""

    def __init__(self, folder: Path) -> None:
        if runs := runs_in(folder):
            folder = place(str(standing(runs)[-1].run_dir))
        self.result, self.details = open_run(folder)

    def save(self, out: str | Path = "reports") -> Path:
        raise InputError(
            say(
                "This run is stored already, in {folder}. To have it elsewhere, copy that folder.",
                folder=self.result.run_dir,
            )
        )

    def predictions(self) -> pd.DataFrame:
        table = stored_predictions(self.result)
        index = stored_index(self.result, table["row"].to_numpy())
        return table.set_axis(index.rename(None) if index.name == "row" else index)

    def _held_out(self, model: str) -> tuple[Predictions, pd.Index]:
        lines = (run := StoredRun(self.result)).tested(model)
        lines = lines[lines["answered"]] if "answered" in lines else lines
        predictions = run.predictions(lines, run.row_keys(lines))
        rows, places = np.unique(predictions.rows, return_inverse=True)
        return replace(predictions, rows=places), stored_index(self.result, rows)
