"""Do a time series' two intervals cover the average so far, and the next period?"""

from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import real_tables
from benchmarks.learners import LEARNERS
from benchmarks.scenarios import SERIES, Draw
from benchmarks.trial import Trial, unseen
from evalcore.core.predictions import Predictions
from evalcore.metrics.scoring import measure
from evalcore.problems.regression.scoring import RegressionScoring

ROWS, NEXT = 1200, 200  # a period is a sixth of the table
NAMES = ("rmse", "mae")


def coverage(scenario: str, learner: str, tables: int) -> pd.DataFrame:
    rng, rows = np.random.default_rng(0), []
    metrics = [RegressionScoring.metrics[name] for name in NAMES]
    for seed in range(tables):
        if scenario in SERIES:
            whole, *twins = (SERIES[scenario](rng, ROWS + NEXT) for _ in range(21))
        else:  # a real series happened only once, so its average so far has no truth to be had
            table, twins = real_tables.population(real_tables.SERIES[scenario]), []
            whole = table.take(rng.integers(len(table.y) - ROWS - NEXT) + np.arange(ROWS + NEXT))
        past, future = whole.take(np.arange(ROWS)), whole.take(ROWS + np.arange(NEXT))
        found = (trial := Trial(past, "time series", learner, seed)).rank_models(NAMES)
        said = future.predictions(unseen(past, future, learner, 0), np.arange(NEXT))
        so_far = measure(metrics, _on_twins(trial, twins))[:, 0] if twins else None
        for index, truth in enumerate(measure(metrics, said)[:, 0]):
            score = found.scores["a"][NAMES[index]]
            rows.append(
                {
                    "so far": np.nan
                    if so_far is None
                    else score.low <= so_far[index] <= score.high,
                    "next period": score.next_low <= truth <= score.next_high,
                    "next, by the interval so far": score.low <= truth <= score.high,
                    "false clear": found.clear,
                    "beats the baseline": found.choice is not None,
                }
            )
    return (100 * pd.DataFrame(rows).astype(float)).assign(scenario=scenario)


def _on_twins(trial: Trial, twins: list[Draw]) -> Predictions:
    """The same fits and periods, had the same process turned out otherwise."""
    x, y, parts = trial.draw.blocks[0], trial.draw.y, []
    for split in trial.design.splits:
        fitted = LEARNERS[trial.entrants["a"][0]](x[split.train], y[split.train], 0)
        parts += [t.predictions(fitted(t.blocks[0][split.test]), split.test) for t in twins]
    return Predictions.join(parts)


def time_study(pool: Parallel, tables: int) -> pd.DataFrame:
    cells = product([*SERIES, *real_tables.SERIES], ("ridge", "tree"))
    runs = pd.concat(pool(delayed(coverage)(*cell, tables) for cell in cells))
    table = runs.groupby("scenario", sort=False).mean()
    print(table.round(1).to_string())
    return table.reset_index()
