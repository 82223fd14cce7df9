"""As seen_rows.py, for rankers and survival models. It needs scikit-survival on the path.

`python benchmarks/seen_lists_and_events.py ranking|survival [SEED]`. Each model is fitted on half
of a table, and scored on that half, on the other, and on a third of the other.
"""

import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRanker
from sklearn.ensemble import RandomForestRegressor
from xgboost import XGBRanker, XGBRegressor

from evalcore.analysis.memorised import too_good
from evalcore.api import spec_and_frames
from evalcore.fitting.pretrained.asking import answer
from evalcore.metrics.scoring import measure
from evalcore.pipeline import steps

KEYS = {"ranking": {"rank_within": "query"}, "survival": {"event": "event"}}


def signals(random: np.random.Generator) -> Iterator[tuple[str, pd.DataFrame, Any]]:
    for noise in (0.02, 0.3, 1):
        x = pd.DataFrame(random.normal(size=(1200, 6))).add_prefix("x")
        shapes = {"linear": x.x0 + x.x1, "bent": x.x0 * x.x1 + abs(x.x2), "step": 2.0 * (x.x0 > 0)}
        for name, signal in shapes.items():
            yield f"{name} {noise}", x, signal + noise * random.normal(size=len(x))


def tables(kind: str, random: np.random.Generator) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, x, signal in signals(random):
        if kind == "ranking":
            grades = np.digitize(signal, np.quantile(signal, [0.7, 0.85, 0.95]))
            yield name, x.assign(y=grades, query=x.index // 10)
        else:
            ends, leaves = np.exp(-signal), np.exp(random.normal(0.5, 1.5, len(x)))
            yield name, x.assign(y=np.minimum(ends, leaves), event=ends <= leaves)
    if kind == "survival":
        from sksurv import datasets

        for name in ("gbsg2", "whas500", "veterans_lung_cancer", "aids", "breast_cancer"):
            x, y = getattr(datasets, f"load_{name}")()
            frame = pd.get_dummies(x, drop_first=True).astype(float).rename(columns=str.lower)
            frame = frame.assign(event=y[y.dtype.names[0]], y=y[y.dtype.names[1]])
            yield name, frame.sample(frac=1, random_state=random)


def fitted(kind: str, old: pd.DataFrame) -> Iterator[Any]:
    x = old.drop(columns=["y", *KEYS[kind].values()])
    if kind == "ranking":
        yield RandomForestRegressor(50, random_state=0).fit(x, old.y)
        yield LGBMRanker(verbose=-1).fit(x, old.y, group=old.groupby("query").size())
        yield XGBRanker().fit(x, old.y, qid=old["query"])
        return
    from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
    from sksurv.util import Surv

    y = Surv.from_arrays(old.event, old.y)
    yield RandomSurvivalForest(30, low_memory=True, random_state=0).fit(x, y)
    yield GradientBoostingSurvivalAnalysis(n_estimators=50, learning_rate=0.5).fit(x, y)
    boosted = XGBRegressor(objective="survival:cox", max_delta_step=1)  # or its risks may overflow
    yield boosted.fit(x, old.y.where(old.event, -old.y))


def judged(kind: str, model: Any, frame: pd.DataFrame) -> tuple[float, bool]:
    keys = {"target": "y", "models": {"live": {"fitted": model}}, **KEYS[kind]}
    spec, frames = spec_and_frames(frame, keys)
    plan = steps.split(spec, steps.load(spec, frames))
    said = answer(plan.dataset, plan.fitted[0]).answers["labelled"]
    score = measure(plan.measures.rankings[:1], said)[0, 0]
    return score, too_good(model, said, plan.dataset) is not None


def main(kind: str, seed: str = "0") -> None:
    tally: Counter[str] = Counter()
    for name, frame in tables(kind, np.random.default_rng(int(seed))):
        old, new = frame[: len(frame) // 2], frame[len(frame) // 2 :]
        for model in fitted(kind, old):
            parts = (judged(kind, model, own) for own in (old, new, new[: len(new) // 3 + 1]))
            (on_old, caught), (on_new, alarm), (_, small_alarm) = parts
            flattered = int(on_old - on_new >= 0.1)
            tally.update(
                honest=2, alarms=alarm + small_alarm, flattered=flattered, caught=flattered * caught
            )
            outcomes = f"seen {on_old:.2f} {caught!s:5}  new {on_new:.2f} {alarm} {small_alarm}"
            print(f"{name:21} {type(model).__name__:33} {outcomes}")
    print(f"Raised on new rows: {tally['alarms']} of {tally['honest']}.")
    print(f"Raised where seen rows add 0.1 or more: {tally['caught']} of {tally['flattered']}.")


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main(*sys.argv[1:])
