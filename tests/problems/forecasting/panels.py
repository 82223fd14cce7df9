import numpy as np
import pandas as pd

KEYS = {"time": "t", "series": "shop", "horizon": 4, "folds": 3}


def panel(times=60, series=3, season=7, seed=0):
    """A level of its own for each series, a season, a promotion's lift, and noise."""
    random = np.random.default_rng(seed)
    times = pd.date_range("2024-01-01", periods=times) if isinstance(times, int) else times
    wave = np.sin(2 * np.pi * np.arange(len(times)) / season)
    parts = []
    for at in range(series):
        promotion = 1 * (random.random(len(times)) < 0.3)
        y = (at + 1) * (50 + 10 * wave + 15 * promotion + random.normal(size=len(times)))
        parts.append(pd.DataFrame({"t": times, "shop": f"店{at}", "promotion": promotion, "y": y}))
    return pd.concat(parts, ignore_index=True)


def value(evaluation, model, metric="mase"):
    return evaluation.result.models[model].metrics[metric].value


def codes(evaluation):
    return {finding.code: finding for finding in evaluation.result.findings}
