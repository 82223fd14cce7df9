"""Do intervals hold under skewed weights and within segments, and are equal segments left alone?

    python -m benchmarks.weighted [TABLES]

The truth is scikit-learn's score, on 100,000 fresh rows, of the model fitted on all of the table.
"""

import sys
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge

from benchmarks.inline import evaluate

FEATURES, SEGMENTS = ["x0", "x1", "x2"], ["region", "sex", "age"]
LEARNERS = {
    "classes": LogisticRegression,
    "numbers": Ridge,
    "counts": lambda: PoissonRegressor(alpha=1e-4, solver="newton-cholesky"),
}
TRUTHS: dict[str, dict[str, Callable[..., float]]] = {
    "classes": {
        "roc_auc": sk.roc_auc_score,
        "brier": sk.brier_score_loss,
        "accuracy": lambda y, p, **weights: sk.accuracy_score(y, p > 0.5, **weights),
        "recall": lambda y, p, **weights: sk.recall_score(y, p > 0.5, **weights),
        "precision": lambda y, p, **weights: sk.precision_score(y, p > 0.5, **weights),
    },
    "numbers": {"rmse": sk.root_mean_squared_error, "mae": sk.mean_absolute_error},
    "counts": {"poisson_deviance": sk.mean_poisson_deviance, "mae": sk.mean_absolute_error},
}


def table(kind: str, rows: int, skew: float, seed: int) -> pd.DataFrame:
    """Weights are log-normal and follow a feature. The segments have to do with nothing."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    weight = np.exp(skew * (0.6 * x[:, 0] + 0.8 * random.normal(size=rows)))
    signal = x @ [1.0, -0.8, 0.0] + 0.2 * x[:, 0] * x[:, 1]
    targets = {
        "classes": 1 * (random.random(rows) < special.expit(1.2 * signal - 0.6)),
        "numbers": signal + random.normal(size=rows),
        "counts": random.poisson(weight * np.exp(0.4 * signal)) / weight,
    }
    return pd.DataFrame(x, columns=FEATURES).assign(
        y=targets[kind],
        w=weight,
        region=random.choice(list("NESW"), rows, p=[0.5, 0.3, 0.15, 0.05]),
        sex=random.choice(list("FM"), rows),
        age=random.integers(18, 80, rows),
    )


def said(model: Any, frame: pd.DataFrame) -> np.ndarray:
    x = frame[FEATURES]
    return model.predict_proba(x)[:, 1] if hasattr(model, "classes_") else model.predict(x)


def trial(kind: str, rows: int, skew: float, trained: bool, seed: int) -> dict[str, Any]:
    frame, fresh = table(kind, rows, skew, seed), table(kind, 100_000, skew, 10**7)
    known = frame if trained else table(kind, 1_000, skew, 10**6 + seed)
    model = LEARNERS[kind]().fit(known[FEATURES], known.y, sample_weight=known.w)
    entry = {"estimator": "linear", "features": FEATURES} if trained else {"column": "said"}
    result = evaluate(
        frame.assign(said=said(model, frame)),
        models={"m": entry},
        problem="binary" if kind == "classes" else "regression",
        metric=next(iter(TRUTHS[kind])),
        weight="w" if skew else None,
        segments=SEGMENTS,
    ).result
    answers = said(model, fresh)
    truths = {
        name: score(fresh.y, answers, sample_weight=fresh.w) for name, score in TRUTHS[kind].items()
    }

    def covered(scores: dict[str, Any], skip: list[str]) -> Iterator[bool]:
        for name, truth in truths.items():
            if name not in skip and scores[name].low is not None:
                yield scores[name].low <= truth <= scores[name].high

    levels = [
        hit for s in result.segments for hit in covered(s.models["m"], s.too_few.get("m", []))
    ]
    cell = {"kind": kind, "rows": rows, "skew": skew, "trained": trained}
    figures = {
        "all rows": np.mean([*covered(result.models["m"].metrics, [])]),
        "levels": np.mean(levels),
        "false gap": any(gap.beyond_noise for gap in result.gaps),
    }
    return cell | {name: 100 * float(value) for name, value in figures.items()}


def main() -> None:
    tables = int(sys.argv[1]) if sys.argv[1:] else 15
    cells = list(product(LEARNERS, (400, 3_000), (0, 1, 1.5), (True, False)))
    trials = (
        delayed(trial)(*cell, at * tables + n)
        for at, cell in enumerate(cells)
        for n in range(tables)
    )
    found = pd.DataFrame(Parallel(-1)(trials))
    figures = ["all rows", "levels", "false gap"]
    for keys in (["skew", "rows"], ["skew"], ["kind"], ["trained"]):
        print(found.groupby(keys)[figures].mean().round(1), end="\n\n")
    print(found[figures].mean().round(1))


if __name__ == "__main__":
    main()
