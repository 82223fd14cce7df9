"""Do intervals cover the truth, and is a winner named, or a cost bounded, only rightly?

Usage: python -m benchmarks.calibration real|synthetic|noise|time [--tables 50] [--methods auto]

The truth is the score, on the whole population, of the model fitted on all of the table's rows.
"""

import argparse
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import real_tables
from benchmarks.no_signal import noise_study
from benchmarks.scenarios import SCENARIOS, Draw, five_point_gap
from benchmarks.time_order import time_study
from benchmarks.trial import METHODS, Trial, unseen
from evalcore.core.errors import InputError
from evalcore.core.predictions import BASELINE
from evalcore.metrics.scoring import measure

# The first ranks the models, as it does by default.
MEASURED = {
    "binary": ("roc_auc", "balanced_accuracy", "accuracy", "recall", "f1", "brier"),
    "multiclass": ("balanced_accuracy", "accuracy", "f1", "roc_auc", "brier"),
    "regression": ("rmse", "mae", "r2"),
}
FRESH_ROWS = 20_000
REAL = real_tables.SEEN | real_tables.UNSEEN
CONTEST = "ridge+forest+booster"


@dataclass(frozen=True)
class Cell:
    method: str
    scenario: str
    rows: int
    learners: str


def study(cell: Cell, tables: int) -> pd.DataFrame:
    """A row for each table, model and metric."""
    rng, rows = np.random.default_rng([zlib.crc32(cell.scenario.encode()), cell.rows]), []
    if cell.scenario in REAL:
        population: Callable = partial(real_tables.sample, REAL[cell.scenario])
        fresh = real_tables.population(REAL[cell.scenario])
    else:
        population = SCENARIOS[cell.scenario]
        fresh = population(rng, FRESH_ROWS)
    for seed in range(tables):
        draw = population(rng, cell.rows)
        try:
            rows += _against_truth(Trial(draw, cell.method, cell.learners, seed), fresh)
        except InputError:  # a hold-out took every row of the rare class
            continue
    table = pd.DataFrame(rows).assign(**vars(cell))
    return table.astype(dict.fromkeys(("value", "low", "high", "holds"), float))


def _against_truth(trial: Trial, fresh: Draw) -> list[dict]:
    draw, names, every = trial.draw, MEASURED[fresh.target.problem], np.arange(len(fresh.y))
    scoring = fresh.target.kind.scoring
    found, metrics = trial.rank_models(names), [scoring.metrics[name] for name in names]
    predicted = {
        n: fresh.predictions(unseen(draw, fresh, *e), every) for n, e in trial.entrants.items()
    }
    test = fresh.dataset().truths()
    guess = scoring.baseline(found.metric, None)(draw.dataset().truths(), test)
    predicted[BASELINE] = replace(test, outputs=guess)
    truths = {
        model: measure(metrics, predictions)[:, 0] for model, predictions in predicted.items()
    }
    merit = {model: found.metric.sign * truth[0] for model, truth in truths.items()}
    regret = max(merit[model] for model in trial.entrants) - merit[found.recommended or BASELINE]
    bound = found.max_regret
    verdict = {
        "clear": found.clear,
        "holds": None if bound is None else regret <= bound,
        "decided": found.clear or (bound is not None and bound <= found.margin),
        "fits": len(trial.design.splits),
    }
    return [
        found.scores[model][name].model_dump(include={"value", "low", "high"})
        | {"model": trial.entrants[model][0], "metric": name, "truth": truth, **verdict}
        for model in trial.entrants
        for name, truth in zip(names, truths[model], strict=True)
    ]


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    """For each cell and metric. `width` is over the narrowest fixed width that covers 95%."""

    def figures(group: pd.DataFrame) -> pd.Series:
        given = group.dropna(subset="low")
        misses = (given.value - given.truth).abs()
        needed = 2 * np.quantile(misses, 0.95, method="median_unbiased") if len(given) else np.nan
        return pd.Series(
            {
                "coverage": 100 * given.truth.between(given.low - 1e-9, given.high + 1e-9).mean(),
                "width": (given.high - given.low).median() / needed,
                "withheld": 100 * group.low.isna().mean(),
                **(100 * group[["clear", "holds", "decided"]].mean()),
                "fits": group.fits.mean(),
            }
        )

    keys = ["method", "scenario", "rows", "learners", "model", "metric"]
    return rows.dropna(subset="value").groupby(keys, sort=False).apply(figures).reset_index()


def overview(cells: pd.DataFrame, keys: list[str]) -> str:
    """`clear` is of equally good models; `holds`, `decided` and `fits` are of different ones."""
    tied = cells.learners != CONTEST
    # A verdict counts once, however many metrics its table has.
    again = cells.duplicated(["method", "scenario", "rows", "learners", "model"])
    cells = cells.assign(**cells[["clear", "holds", "decided", "fits"]].mask(again, axis=0))
    of_contests = {key: cells[key].mask(tied) for key in ("holds", "decided", "fits")}
    cells = cells.assign(clear=cells.clear.where(tied), **({} if tied.all() else of_contests))
    figures = cells.groupby(keys, sort=False).agg(
        coverage=("coverage", "mean"),
        lowest=("coverage", "min"),
        width=("width", "median"),
        withheld=("withheld", "mean"),
        false_clear=("clear", "mean"),
        worst=("clear", "max"),
        **{key: (key, "mean") for key in of_contests},
    )
    return f"{figures.round(2).to_string()}\n"


def power(method: str, rows: int, tables: int) -> float:
    rng = np.random.default_rng(rows)
    trials = (Trial(five_point_gap(rng, rows), method, "linear", seed) for seed in range(tables))
    verdicts = (trial.rank_models(["accuracy"]) for trial in trials)
    return 100 * float(np.mean([v.clear and v.best == "a" for v in verdicts]))


def real_study(pool: Parallel, methods: Sequence[str], tables: int) -> pd.DataFrame:
    shares = {CONTEST: 1, "ridge": 0.5, "tree": 0.5}  # a tie gives two models of one learner
    cells = [Cell(*cell) for cell in product(methods, REAL, (200, 3000), shares)]
    runs = pool(delayed(study)(cell, round(tables * shares[cell.learners])) for cell in cells)
    table = summarise(pd.concat(runs))
    table["unseen"] = table.scenario.isin(real_tables.UNSEEN)
    for keys in (["rows", "scenario"], ["rows", "unseen"], ["rows", "model"], ["rows"]):
        print(overview(table, ["method", *keys]))
    heavy = table[table.scenario.isin(real_tables.HEAVY_TAILED) & (table.metric == "rmse")]
    print(f"RMSE under heavy tails:\n{overview(heavy, ['method', 'rows', 'scenario'])}")
    return table


def synthetic_study(pool: Parallel, methods: Sequence[str], tables: int) -> pd.DataFrame:
    cells = product(methods, SCENARIOS, (100, 500), ("linear", "tree"))
    table = summarise(pd.concat(pool(delayed(study)(Cell(*cell), tables) for cell in cells)))
    print(overview(table, ["method", "scenario", "rows"]), overview(table, ["method"]), sep="\n")
    heavy = table[(table.scenario == "heavy-tailed") & (table.metric == "rmse")]
    print(f"RMSE under heavy tails:\n{overview(heavy, ['method', 'rows'])}")
    cases = list(product(methods, (100, 500)))
    found = pool(delayed(power)(method, rows, tables) for method, rows in cases)
    for (method, rows), share in zip(cases, found, strict=True):
        print(f"{method}, {rows} rows: a real 5-point gap in accuracy is clear in {share:.0f}%")
    return table


STUDIES = {"real": real_study, "synthetic": synthetic_study, "noise": noise_study}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=[*STUDIES, "time"])
    parser.add_argument("--tables", type=int, default=50)
    parser.add_argument("--methods", default="auto", help=f"all, or some of: {','.join(METHODS)}")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--csv", help="write the figures of every cell here")
    given = parser.parse_args()
    methods = list(METHODS) if given.methods == "all" else given.methods.split(",")
    if given.study == "time":
        table = time_study(Parallel(given.jobs), given.tables)
    else:
        table = STUDIES[given.study](Parallel(given.jobs), methods, given.tables)
    if given.csv:
        table.round(2).to_csv(given.csv, index=False)


if __name__ == "__main__":
    main()
