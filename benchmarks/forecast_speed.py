"""CPU time and memory of forecasts of many daily series, beside the same fits in a script.

    python benchmarks/forecast_speed.py [SERIES ...] [--models ets,linear,boosting]

Two years, a horizon of 14 and 5 origins. The script reads the file with pandas, fits statsmodels'
ETS twice for each series and origin, fits each regressor on 50,000 rows of lags, and takes MASE.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

DAYS, HORIZON, ORIGINS = 730, 14, 5


def write_table(file: Path, series: int) -> None:
    random, days = np.random.default_rng(0), np.arange(DAYS)
    week = random.normal(0, 0.2, (series, 7))[:, days % 7]
    drift = random.normal(0, 0.01, (series, DAYS)).cumsum(axis=1)
    sales = random.poisson(np.exp(random.normal(3.5, 1, (series, 1)) + week + drift))
    dates = pd.date_range("2023-01-01", periods=DAYS).strftime("%Y-%m-%d")
    index = pd.MultiIndex.from_product([[f"item {at}" for at in range(series)], dates])
    pd.Series(sales.ravel(), index.set_names(["item", "date"]), name="sales").to_csv(file)


def script(file: Path, models: list[str]) -> None:
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.linear_model import Ridge

    values = pd.read_csv(file).pivot(index="item", columns="date", values="sales").to_numpy(float)
    regressors = {"linear": Ridge, "boosting": HistGradientBoostingRegressor}
    scores: dict[str, list[float]] = {name: [] for name in models}
    for end in range(DAYS - ORIGINS * HORIZON, DAYS, HORIZON):
        past, truth = values[:, :end], values[:, end : end + HORIZON]
        scale = np.abs(past[:, 7:] - past[:, :-7]).mean(axis=1, keepdims=True)
        for name in models:
            if name in regressors:
                forecasts = across_series(regressors[name](), past, scale)
            else:
                forecasts = np.array([smoothed(own) for own in past])
            scores[name].append((np.abs(forecasts - truth) / scale).mean())
    print({name: round(float(np.mean(own)), 3) for name, own in scores.items()})


def smoothed(past: np.ndarray) -> np.ndarray:
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    shared = {"seasonal": "add", "seasonal_periods": 7, "initialization_method": "heuristic"}
    with warnings.catch_warnings(action="ignore"):
        fits = [
            ETSModel(past, **shared, **trend).fit(disp=False)
            for trend in ({}, {"trend": "add", "damped_trend": True})
        ]
        return min(fits, key=lambda fit: fit.aicc).forecast(HORIZON)


def across_series(regressor: object, past: np.ndarray, scale: np.ndarray) -> np.ndarray:
    def lags(series: np.ndarray, at: np.ndarray, ahead: np.ndarray) -> tuple[np.ndarray, ...]:
        recent = past[series[:, None], at[:, None] - np.arange(14)]
        weeks = (at + ahead - 7 * -(-ahead // 7))[:, None] - 7 * np.arange(8)
        level = recent.mean(axis=1, keepdims=True)
        both = (np.c_[recent, past[series[:, None], weeks]] - level) / scale[series]
        return np.c_[both, ahead, (at + ahead) % 7], level[:, 0]

    random, (count, end) = np.random.default_rng(0), past.shape
    series, ahead = random.integers(count, size=50_000), random.integers(1, HORIZON + 1, 50_000)
    at = random.integers(63, end - HORIZON, 50_000)
    inputs, level = lags(series, at, ahead)
    regressor.fit(inputs, (past[series, at + ahead] - level) / scale[series, 0])
    series, ahead = np.divmod(np.arange(count * HORIZON), HORIZON)
    inputs, level = lags(series, np.full(len(series), end - 1), ahead + 1)
    return (level + scale[series, 0] * regressor.predict(inputs)).reshape(count, HORIZON)


def measured(*command: object) -> str:
    """CPU seconds, and the most memory that all its processes held at once."""
    before, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0
    process = psutil.Popen([*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            peak = max(peak, sum(own.memory_full_info().pss for own in family))
        time.sleep(0.2)
    output = process.stdout.read().decode()
    assert process.returncode == 0, output
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    scores = [line for line in output.splitlines() if line.startswith(("{", "ets", "lin", "boo"))]
    return "\n    ".join([f"{seconds:.1f} CPU s, {peak / 1e9:.2f} GB", *scores])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series", nargs="*", type=int, default=[100, 1_000])
    parser.add_argument("--models", default="ets,linear,boosting")
    parser.add_argument("--only", choices=["foldwise", "script"])
    parser.add_argument("--script", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.script:
        return script(arguments.script, arguments.models.split(","))
    for series in arguments.series:
        with tempfile.TemporaryDirectory() as folder:
            write_table(file := Path(folder) / "sales.csv", series)
            run = [Path(sys.executable).with_name("foldwise"), "run", file, "--out", folder]
            run += ["--target", "sales", "--time", "date", "--series", "item"]
            run += ["--no-prefect", "--jobs", 2]
            run += ["--horizon", HORIZON, "--folds", ORIGINS]
            ours = "naive,seasonal_naive," + arguments.models + ",blend"
            for name, command in (
                ("foldwise", [*run, "--models", ours]),
                (
                    "script",
                    [sys.executable, __file__, "--script", file, "--models", arguments.models],
                ),
            ):
                if arguments.only in (None, name):
                    print(f"{series:,} series, {name}: {measured(*command)}", flush=True)
    return None


if __name__ == "__main__":
    main()
