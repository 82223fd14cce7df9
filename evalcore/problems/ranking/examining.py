"""What a ranking adds to the findings, the result and the figures' tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evalcore.analysis.experiment import Experiment
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE, LISTS, Predictions, outputs_of
from evalcore.core.seam.examining import Examining
from evalcore.core.target import Target
from evalcore.formats.base import Curve
from evalcore.formats.details import Details
from evalcore.formats.result import DataSummary
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.problems.ranking.metrics import ndcg
from evalcore.problems.ranking.queries import Queries
from evalcore.problems.ranking.query_column import Asked
from evalcore.problems.ranking.quick_models import QuickRankers
from evalcore.problems.ranking.stored import QueryCounts
from evalcore.problems.ranking.within_queries import with_better_ranker

_DEPTHS = (1, 2, 3, 5, 7, 10, 15, 20)


def reversed_order(facts: RunFacts) -> Iterator[Finding]:
    if not (board := facts.leaderboard) or facts.dataset.own_baseline:
        return
    for name in board.order:
        if name not in (BASELINE, *facts.fits) and board.reported.beats(BASELINE, name):
            message = say("{model} does clearly worse than a random order.", model=name)
            remedy = say(
                "The highest score comes first. If it gives places or distances, where less is "
                "better, change their sign."
            )
            yield Finding("reversed_order", "warning", (), message, remedy, models=(name,))


class RankingExamining(Examining):
    quick_models = QuickRankers()
    checks = (
        Check(("reversed_order",), reversed_order),
        Check(("nothing_relevant",), lambda facts: ()),  # raised while the queries are read
    )

    def follow_up(self, offered: Finding, facts: RunFacts) -> Finding:
        return with_better_ranker(offered, facts)

    def readable(self, target: Target, values: Array) -> pd.Series:
        return pd.Series(values)

    def from_columns(self, table: pd.DataFrame, data: DataSummary, target: Target) -> Predictions:
        rows, truth, scores = (table[name].to_numpy() for name in ("row", "truth", "prediction"))
        return Predictions(target, rows, truth, outputs_of(scores))

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        column, level, empty = Asked(*dataset.target.own)
        count = len(pd.unique(dataset.context[LISTS]))
        return {
            "queries": QueryCounts(column=column, count=count, nothing_relevant=empty),
            "asked": {"rank_within": column, "relevant_from": f"{level:g}"},
        }

    def with_tables(self, experiment: Experiment, details: Details) -> Details:
        held = experiment.reported.models
        models = {
            name: own.model_copy(update={"ndcg_by_depth": _by_depth(held[name].pooled)})
            for name, own in details.models.items()
        }
        return details.model_copy(update={"models": models})

    def for_slices(self, metric: Metric, predictions: Predictions) -> None:
        """A slice of rows would cut through the queries."""
        return


def _by_depth(predictions: Predictions) -> Curve:
    longest = Queries.of(predictions).ranked.sizes.max()
    depths = np.unique(np.minimum(_DEPTHS, longest)).tolist()
    values = measure([*map(ndcg, depths)], predictions)[:, 0]
    return Curve(x=depths, y=values.round(6).tolist())
