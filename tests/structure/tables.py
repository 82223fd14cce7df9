"""Generated tables with subjects or time in them, and plain ones that only look so."""

import numpy as np
import pandas as pd

from evalcore.api import spec_and_frames
from evalcore.pipeline import steps


def studied(frame, **keys):
    spec, frames = spec_and_frames(frame, {"target": "y"} | keys)
    return steps.study(spec, steps.load(spec, frames))


def patients(count=60, visits=5, seed=0):
    """All that predicts `y` is who the patient is, which `marker` gives away."""
    rng, who = np.random.default_rng(seed), np.repeat(range(count), visits)
    noise = rng.normal(size=(3, len(who)))
    marker = rng.normal(size=count)[who] + noise[0] / 1000
    y = rng.normal(size=count)[who] + noise[1] / 10
    return pd.DataFrame({"patient_id": who, "marker": marker, "x": noise[2], "y": y})


def stores(count=12, rows=360, seed=0):
    rng = np.random.default_rng(seed)
    store, x = rng.integers(count, size=rows), rng.normal(size=rows)
    y = 2 * rng.normal(size=count)[store] + x + rng.normal(size=rows)
    return pd.DataFrame({"store_id": store, "x": x, "y": y})


def days(count=200, seed=0):
    rng = np.random.default_rng(seed)
    date, x = pd.date_range("2023-01-01", periods=count), rng.normal(size=count)
    return pd.DataFrame({"date": date, "x": x, "y": x + rng.normal(size=count).cumsum()})


def demand(steps=60):
    parts = [
        days(steps, seed).assign(store=store, item=item, y=lambda f, s=seed: f.y + 10 * s)
        for seed, (store, item) in enumerate((s, i) for s in "ABC" for i in "xyz")
    ]
    return pd.concat(parts).sort_values("date", ignore_index=True)


def noise_thrice(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(2)).add_prefix("x")
    frame["y"] = rng.integers(2, size=rows)
    return pd.concat([frame] * 3).sample(frac=1, random_state=seed, ignore_index=True)


def ordinary(kind, rows=500, seed=0):
    rng = np.random.default_rng(seed)
    level, x = rng.integers(12, size=rows), rng.normal(size=rows)
    age = rng.integers(18, 80, size=rows)
    born = pd.Timestamp("2020-01-01") - pd.to_timedelta(age * 365 + level * 30, "D")
    effect, columns = {
        "age": (age / 15, {"age": age, "band": age // 20, "senior": age > 65}),
        "unnamed age": (age / 15, {"v1": age, "v2": age // 20, "v3": age > 65}),
        "arm": (level % 5, {"group": np.array([*"abcde"])[level % 5]}),
        "birth": (age / 15, {"date_of_birth": born}),
        "last login": (age / 15, {"last_login": born}),
        "month": (2 * np.sin(level / 2), {"month": level + 1, "quarter": level // 3}),
        "education": (
            level / 3,
            {"education": [f"level {k}" for k in level], "years": level + 6, "degree": level > 8},
        ),
    }[kind]
    return pd.DataFrame(columns | {"x": x, "y": effect + x + rng.normal(size=rows)})
