"""On real tables: what a race loses to the full search, and what `tune` gains on the defaults.

python benchmarks/racing.py race|tune [SHORT NAMES]
"""

import sys
from itertools import product
from pathlib import Path

import pandas as pd
import yaml
from harness import WORKLOAD, need_workload

import evalcore
from evalcore.core.seam.registry import problem_named

DATA = WORKLOAD.parent / "data"
TABLES = {
    DATA / "credit-g.arff": {"target": "class"},
    DATA / "bank.csv": {"target": "y"},
    DATA / "Default.xlsx": {"target": "default"},
    Path(__file__).parents[1] / "data" / "breast_cancer.csv": {"target": "diagnosis"},
    DATA / "Auto.csv": {"target": "mpg", "drop": ["name"]},
    DATA / "bike_day.csv": {"target": "cnt", "drop": ["casual", "registered", "instant"]},
    DATA / "winequality-red.csv": {"target": "quality", "problem": "regression"},
}


def gain(before: dict, after: dict, metric: str) -> float:
    """In AUC, or as a share of RMSE."""
    old, new = (model["metrics"][metric]["value"] for model in (before, after))
    return 1 - new / old if metric == "rmse" else new - old


def race(path: Path, keys: dict) -> list[dict]:
    grid = yaml.safe_load((WORKLOAD / "tuning.yaml").read_text())["models"]["boosting"]["grid"]
    models = {
        how: {"estimator": "boosting", "grid": grid, "search": how} for how in ("all", "race")
    }
    result = evalcore.evaluate(path, models=models, **keys).to_dict()
    full, raced, metric = result["models"]["all"], result["models"]["race"], result["metric"]
    share = raced["seconds"] / full["seconds"]
    return [
        {"metric": metric, "model": "boosting", "gain": gain(full, raced, metric), "time": share}
    ]


def tune(path: Path, keys: dict) -> list[dict]:
    names = sys.argv[2:] or ["linear", "tree", "knn", "forest", "boosting"]
    kind = "regression" if keys["target"] in ("mpg", "cnt", "quality") else "binary"
    known = problem_named(kind).learning.short_names()
    # By its import path a model keeps its defaults, so one run pairs it with the tuned one.
    usual = {f"{n} 0": {"estimator": known[n].path, "params": known[n].params} for n in names}
    result = evalcore.evaluate(
        path, models=dict.fromkeys(names) | usual, tune=True, **keys
    ).to_dict()
    metric, models, rows = result["metric"], result["models"], []
    for name in names:
        pair = next(c for c in result["comparisons"] if {c["a"], c["b"]} == {name, f"{name} 0"})
        found = gain(models[f"{name} 0"], models[name], metric)
        worse = found < 0 and pair["p_value"] < 0.05
        rows.append({"metric": metric, "model": name, "gain": found, "clearly worse": worse})
    return rows


def main() -> None:
    need_workload()
    study, rows = {"race": race, "tune": tune}[sys.argv[1]], []
    seeds = range(3 if study is race else 1)  # one split of a small table can be 0.01 off
    for seed, (path, keys) in product(seeds, TABLES.items()):
        for row in study(path, keys | {"folds": 5, "curves": False, "seed": seed}):
            rows.append({"table": path.stem} | row)
            print(rows[-1], flush=True)
    print(pd.DataFrame(rows).groupby(["metric", "model"]).mean(numeric_only=True).round(4))


if __name__ == "__main__":
    main()
