"""Whether the intervals of a ranking cover the truth, and how quickly a million rows are scored.

python benchmarks/ranking.py coverage [TRIALS]    scores made elsewhere
python benchmarks/ranking.py sweep [TRIALS]       the same, of 30 random rankers and tables
python benchmarks/ranking.py trained [TRIALS]     least squares, in the default folds
python benchmarks/ranking.py trees [TRIALS]       the same, of a tree
python benchmarks/ranking.py top [TRIALS]         precision, recall and lift at k
python benchmarks/ranking.py speed                needs pytrec_eval (pytrec-eval-terrier)
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.tree import DecisionTreeRegressor

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset, Roles
from evalcore.core.predictions import LISTS, Predictions, outputs_of
from evalcore.core.splits import Split
from evalcore.core.target import Target
from evalcore.formats.base import Interval
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.problems.classification.metrics.top import top_metrics
from evalcore.problems.ranking.metrics import ndcg, ranking_metrics
from evalcore.resampling.methods import make_design
from evalcore.resampling.options import SplitOptions
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions
from evalcore.statistics.intervals import intervals_of

Ranker = Callable[[Array], Array]
NDCG = ndcg(10)
# The cuts between grades, the ranker's noise, and the step that its scores are rounded to.
SCENARIOS = {
    "five grades": ([-0.5, 0.5, 1.2, 2], 1.0, 1e-9),
    "few relevant": ([2.2], 1.0, 1e-9),
    "strong, with ties": ([0, 1], 0.3, 1.0),
}


def dataset_of(target: Target, y: Array, queries: Array | None = None) -> Dataset:
    context = {} if queries is None else {LISTS: queries}
    features, rows = pd.DataFrame(index=range(len(y))), np.arange(len(y))
    return Dataset(target, y, features, {}, rows, "", context, Roles(groups=queries))


def searches(
    random: Generator, queries: int, cuts: list[float], sizes: tuple[int, int] = (5, 31)
) -> tuple[Dataset, Array]:
    """The table, and each row's merit. Queries differ in length and in ease."""
    query = np.arange(queries).repeat(random.integers(*sizes, queries))
    merit = random.normal(size=len(query))
    grades = np.digitize(merit + random.normal(0, 0.7, queries)[query], cuts).astype(float)
    return dataset_of(Target("y", "ranking"), grades, query), merit


def logged(
    random: Generator, queries: int, cuts: list[float], noise: float, step: float, **more: Any
) -> tuple[Dataset, Predictions]:
    dataset, merit = searches(random, queries, cuts, **more)
    scores = np.round((merit + random.normal(0, noise, len(merit))) / step)
    return dataset, dataset.truths().with_prediction(scores)


def intervals(
    dataset: Dataset, predictions: Predictions, metrics: list[Metric]
) -> dict[str, Interval]:
    split = Split(predictions.rows, np.empty(0, int))
    held_out = HeldOutSet(dataset, "rows", [split], {"m": SplitPredictions([predictions])}, 0)
    return intervals_of(held_out, "m", metrics)


def tell(name: str, found: list[Interval], truths: Array | float) -> None:
    ends = np.array([(own.low, own.high) for own in found], float)
    covered = np.mean((ends[:, 0] <= truths) & (truths <= ends[:, 1]))
    print(f"{name}: covers {covered:.1%}, mean width {np.nanmean(np.ptp(ends, axis=1)):.3f}")


def sweep(trials: int = 1000) -> None:
    random, scenarios = np.random.default_rng(13), {}
    for _ in range(30):
        cuts = np.sort(random.uniform(-1.5, 2.5, random.integers(1, 5))).round(1).tolist()
        noise, step = round(10 ** random.uniform(-1, 0.5), 2), float(random.choice([1e-9, 1]))
        scenarios[f"cuts {cuts}, noise {noise}, step {step:g}"] = cuts, noise, step
    coverage(trials, scenarios)


def coverage(trials: int = 1000, scenarios: dict[str, Any] = SCENARIOS) -> None:
    random = np.random.default_rng(11)
    for name, scenario in scenarios.items():
        truth = measure([NDCG], logged(random, 100_000, *scenario)[1])[0, 0]
        for queries in (50, 500):
            tables = (logged(random, queries, *scenario) for _ in range(trials))
            found = [intervals(*table, [NDCG])["ndcg"] for table in tables]
            tell(f"{name}, {queries} queries", found, truth)


def least_squares(x: Array, y: Array) -> Ranker:
    weights = np.linalg.solve(x.T @ x, x.T @ y)
    return lambda new: new @ weights


def trees(trials: int = 300) -> None:
    trained(
        trials, lambda x, y: DecisionTreeRegressor(max_depth=5, random_state=0).fit(x, y).predict
    )


def trained(trials: int = 300, fit: Callable[[Array, Array], Ranker] = least_squares) -> None:
    """The truth is the score, on new queries, of the model that is fitted on the whole table."""
    random = np.random.default_rng(12)

    def table(queries: int) -> tuple[Dataset, Array]:
        dataset, merit = searches(random, queries, SCENARIOS["five grades"][0])
        x = np.outer(merit, np.linspace(0, 0.4, 20)) + random.normal(size=(len(merit), 20))
        return dataset, np.column_stack([x, np.ones(len(x))])

    new, new_x = table(5_000)
    for queries in (50, 500):
        found, truths = [], []
        for _ in range(trials):
            dataset, x = table(queries)
            design, parts = make_design(dataset, "auto", SplitOptions()), []
            for split in design.splits:
                scores = fit(x[split.train], dataset.y[split.train])(x[split.test])
                parts.append(dataset.truths(split.test).with_prediction(scores))
            held_out = HeldOutSet.of(dataset, design, {"m": SplitPredictions(parts)}, 0)
            found.append(intervals_of(held_out, "m", [NDCG])["ndcg"])
            later = new.truths().with_prediction(fit(x, dataset.y)(new_x))
            truths.append(measure([NDCG], later)[0, 0])
        tell(f"trained, {queries} queries", found, np.array(truths))


def top(trials: int = 200) -> None:
    """The top 50 of 1,000 rows."""
    random, target = np.random.default_rng(3), Target("y", "binary", ("0", "1"), 1)

    def cases(rows: int, cut: float) -> tuple[Dataset, Predictions]:
        x = random.normal(size=rows)
        dataset = dataset_of(target, 1 * (x + random.normal(size=rows) > cut))
        return dataset, replace(dataset.truths(), outputs=outputs_of(None, np.c_[-x, x]))

    for name, cut in (("3% positive", 2.66), ("20% positive", 1.19)):
        truths = measure([*top_metrics(0.05)], cases(1_000_000, cut)[1])[:, 0]
        found = [intervals(*cases(1_000, cut), [*top_metrics(50)]) for _ in range(trials)]
        for metric, truth in zip(found[0], truths, strict=True):
            tell(f"{name}, {metric}", [own[metric] for own in found], truth)


def speed() -> None:
    """Five metrics. pytrec_eval is timed from its own dictionaries, which are built beforehand."""
    import pytrec_eval

    scenario = SCENARIOS["five grades"]
    dataset, predictions = logged(np.random.default_rng(4), 50_000, *scenario, sizes=(20, 21))
    grades, scores = (
        {
            str(query): dict(zip("abcdefghijklmnopqrst", own, strict=True))
            for query, own in enumerate(values.reshape(-1, 20).tolist())
        }
        for values in (dataset.y.astype(int), predictions.prediction)
    )
    names = ["ndcg_cut_10", "map", "recip_rank", "P_10", "recall_10"]
    metrics = [*ranking_metrics(10, 1)]
    shuffled = np.random.default_rng(0).permutation(len(dataset))
    ways = {
        "pytrec_eval": lambda: pytrec_eval.RelevanceEvaluator(grades, names).evaluate(scores),
        "foldwise, shuffled rows": lambda: measure(metrics, predictions.take(shuffled)),
        "foldwise, with intervals": lambda: intervals(dataset, replace(predictions), metrics),
    }
    seconds, answers = dict.fromkeys(ways, np.inf), {}
    for name, way in [*ways.items()] * 3:
        started = time.process_time()
        answers[name] = way()
        seconds[name] = min(seconds[name], time.process_time() - started)
    theirs = pd.DataFrame(answers["pytrec_eval"].values())[names].mean()
    np.testing.assert_allclose(answers["foldwise, shuffled rows"][:, 0], theirs, atol=1e-6)
    for name, own in seconds.items():
        print(f"{name}: {own:.2f} CPU s, {own / seconds['pytrec_eval']:.2f} of pytrec_eval's")


if __name__ == "__main__":
    studies = {own.__name__: own for own in (coverage, sweep, trained, trees, top, speed)}
    if not sys.argv[1:] or sys.argv[1] not in studies:
        sys.exit(__doc__)
    studies[sys.argv[1]](*map(int, sys.argv[2:]))
