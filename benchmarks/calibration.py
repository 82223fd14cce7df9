"""Do the intervals cover the truth, and are winners named only when there is one?

Usage: python -m benchmarks.calibration [--tables 200] [--methods auto,holdout] [--csv FILE]

Splits, intervals, tests and verdicts come from the product's own functions. The truth is the score,
on 20,000 fresh rows, of the model fitted on all of the table's rows.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
import sklearn
from joblib import Parallel, delayed

from benchmarks.scenarios import LEARNERS, SCENARIOS, Draw, constant, five_point_gap
from evalcore.errors import InputError
from evalcore.inference.appraisal import Appraisal, appraise
from evalcore.inference.stage import HeldOut, Stage
from evalcore.metrics.registry import METRICS
from evalcore.metrics.scoring import measure
from evalcore.records import BASELINE
from evalcore.resampling.methods import make_design
from evalcore.resampling.options import SplitOptions

METHODS = {
    "auto": ("auto", {}),
    "10-fold": ("kfold", {}),
    "holdout": ("holdout", {}),
    "holdout x 10": ("holdout", {"repeats": 10}),
    "leave-one-out": ("leave_one_out", {}),
    "bootstrap": ("bootstrap", {"repeats": 50}),
}
# The first that is defined ranks the models, as it does by default.
MEASURED = {
    "binary": ("roc_auc", "balanced_accuracy", "accuracy", "recall", "f1", "brier"),
    "multiclass": ("balanced_accuracy", "accuracy", "f1", "roc_auc", "brier"),
    "regression": ("rmse", "mae", "r2"),
}
FRESH_ROWS = 20_000
SIZES = (100, 500)


@dataclass(frozen=True)
class Cell:
    method: str
    scenario: str
    rows: int
    learner: str


def evaluate(
    draw: Draw, method: str, learner: Callable, names: tuple[str, ...], seed: int
) -> Appraisal:
    dataset, k, (name, keys) = draw.dataset(), len(draw.target.classes), METHODS[method]
    design, every = make_design(dataset, name, SplitOptions(seed=seed, **keys)), dataset.rows

    def held_out(fit: Callable, block: int) -> HeldOut:
        x = draw.blocks[block]
        pairs = [(split.train, split.test) for split in design.splits] + [(every, every)]
        *parts, apparent = (draw.predictions(fit(x[a], draw.y[a], k), block, b) for a, b in pairs)
        return HeldOut(parts, apparent)

    with sklearn.config_context(skip_parameter_validation=True):
        models = {
            "a": held_out(learner, 0),
            "b": held_out(learner, 1),
            BASELINE: held_out(constant, 0),
        }
    metrics = [METRICS[name] for name in names]
    stage = Stage(dataset, design.family, design.splits, models, seed)
    return appraise(stage, None, metrics, metrics[:2], {BASELINE: 0, "a": 1, "b": 1})


def study(cell: Cell, tables: int) -> pd.DataFrame:
    """A row for each table, model and metric."""
    population, learner, rows = SCENARIOS[cell.scenario], LEARNERS[cell.learner], []
    rng = np.random.default_rng([list(SCENARIOS).index(cell.scenario), cell.rows])
    fresh = population(rng, FRESH_ROWS)
    names = MEASURED[fresh.target.problem]
    for seed in range(tables):
        draw = population(rng, cell.rows)
        try:
            appraisal = evaluate(draw, cell.method, learner, names, seed)
        except InputError:  # a hold-out took every row of the rare class
            continue
        for block, model in enumerate("ab"):
            fitted = learner(draw.blocks[block], draw.y, len(draw.target.classes))
            unseen = fresh.predictions(fitted, block, np.arange(FRESH_ROWS))
            truths = measure([METRICS[name] for name in names], unseen)[:, 0]
            for name, truth in zip(names, truths, strict=True):
                score = appraisal.scores[model][name].model_dump(include={"value", "low", "high"})
                rows.append(
                    vars(cell) | score | {"metric": name, "truth": truth, "clear": appraisal.clear}
                )
    return pd.DataFrame(rows).astype(dict.fromkeys(("value", "low", "high"), float))


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    """For each cell and metric. `width` is over the narrowest fixed width that covers 95%."""

    def figures(group: pd.DataFrame) -> pd.Series:
        given = group.dropna(subset="low")
        needed = 2 * (given.value - given.truth).abs().quantile(0.95)
        return pd.Series(
            {
                "coverage": 100 * given.truth.between(given.low - 1e-9, given.high + 1e-9).mean(),
                "width": (given.high - given.low).median() / needed,
                "withheld": 100 * group.low.isna().mean(),
                "clear": 100 * group.clear.mean(),
            }
        )

    scored = rows.dropna(subset="value")
    keys = ["method", "scenario", "rows", "learner", "metric"]
    return scored.groupby(keys, sort=False).apply(figures).reset_index()


def power(method: str, rows: int, tables: int) -> float:
    rng = np.random.default_rng(rows)
    draws = (five_point_gap(rng, rows) for _ in range(tables))
    verdicts = (
        evaluate(d, method, LEARNERS["linear"], ("accuracy", "balanced_accuracy"), i)
        for i, d in enumerate(draws)
    )
    return 100 * float(np.mean([v.clear and v.best == "a" for v in verdicts]))


def overview(cells: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return cells.groupby(keys, sort=False).agg(
        coverage=("coverage", "mean"),
        lowest=("coverage", "min"),
        width=("width", "median"),
        widest=("width", "max"),
        withheld=("withheld", "mean"),
        clear=("clear", "mean"),
        most_clear=("clear", "max"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--methods", default=",".join(METHODS))
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--csv", help="write the figures of every cell here")
    given = parser.parse_args()
    methods, pool = given.methods.split(","), Parallel(given.jobs)
    cells = [Cell(*values) for values in product(methods, SCENARIOS, SIZES, LEARNERS)]
    table = summarise(pd.concat(pool(delayed(study)(cell, given.tables) for cell in cells)))
    if given.csv:
        table.round(2).to_csv(given.csv, index=False)
    print(overview(table, ["method", "scenario", "rows"]).round(2).to_string(), end="\n\n")
    print("Without the heavy-tailed scenario:")
    print(overview(table[table.scenario != "heavy-tailed"], ["method"]).round(2).to_string())
    cases = list(product(methods, SIZES))
    found = pool(delayed(power)(method, rows, given.tables) for method, rows in cases)
    for (method, rows), share in zip(cases, found, strict=True):
        print(f"{method}, {rows} rows: a real 5-point gap in accuracy is clear in {share:.0f}%")


if __name__ == "__main__":
    main()
