"""A table with every type of column, and runs that save a model of it."""

import pickle

import numpy as np
import pandas as pd

from evalcore.handover.predicting import predict_table

_WORDS = ["late", "broken", "fine", "quick", "cheap", "kind", "slow", "lost", "great", "parcel"]


def customers(rows=160, seed=0):
    """`amount`, `left` and `grade` are three targets."""
    rng = np.random.default_rng(seed)
    x, plan = rng.normal(size=rows).round(3), rng.choice(["basic", "plus", "größer"], rows)
    amount = 3 * x + 2 * (plan == "plus") + rng.normal(size=rows)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 400, rows), "D")
    return pd.DataFrame(
        {
            "key": [f"{at:04}" for at in range(rows)],
            "x": x,
            "visits": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(0, 9, rows)),
            "plan": np.where(rng.random(rows) < 0.1, None, plan),
            "zone": rng.choice([7, 10, 200], rows),
            "shop": [f"s{at}" for at in rng.integers(0, 70, rows)],
            "member": rng.random(rows) < 0.5,
            "joined": days.strftime("%Y-%m-%d"),
            "note": [" ".join(rng.choice(_WORDS, 6)) for _ in range(rows)],
            "amount": amount.round(2),
            "left": np.where(amount > 1.5, "gone", "stayed"),
            "grade": np.array([2, 10, 33])[np.digitize(amount, [-1, 2])],
        }
    )


def saving(run, data, target="left", model="linear", **keys):
    names = data.columns if isinstance(data, pd.DataFrame) else keys.pop("columns", ())
    keys |= {"champion": model, "mute": ["no_better_than_baseline", "target_leak"]}
    usual = {"folds": 2, "repeats": 1, "time": "none", "group": "none"}
    usual |= {"models": [model], "drop": list({"amount", "left", "grade"} & {*names} - {target})}
    data = data if isinstance(data, pd.DataFrame) else str(data)
    return run(data, target=target, **{"save_model": True} | usual | keys)


def both(evaluation):
    assert evaluation.pickled_pipeline, evaluation.result.pipeline
    return pickle.loads(evaluation.pickled_model), pickle.loads(evaluation.pickled_pipeline)


def predicted(model, table, **keys):
    """`model` is a path."""
    predict_table(str(model), str(table), to := table.with_name("out.csv"), table.parent, keys)
    return pd.read_csv(to, dtype={"key": "str"})
