"""Nightly runs: how often gates ring with no cause, what they catch, and how well scores are
estimated before labels arrive.

    python -m benchmarks.nights [STUDY ...]
"""

import sys
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_absolute_error, roc_auc_score

from benchmarks.forecast_intervals import Panel, errors_of, real
from benchmarks.inline import evaluate
from benchmarks.real_tables import SEEN, UNSEEN, population
from evalcore.analysis.moves import FALSE_ALARMS, column_shift
from evalcore.analysis.row_tables import keys_table
from evalcore.formats.result import Result
from evalcore.pipeline import steps
from evalcore.store.runs import run_folder, write_run

NIGHTS, GROWTH = 30, 1.03
TABLES = ("doctor visits", "diamond prices", "flight delays", "wages")
WATCHED = ("doctor visits", "late flights", "earnings", "diamond prices")
GATES = ("limit", "max_drop", "beats_baseline", "max_shift")
LEVELS, MISSING = (2, 10, 100, 1_000, None), (0, 0.5, 0.95)  # None: a continuous number
REFERENCE_ROWS, NIGHT_ROWS, MOST_SHIFT = 10_000, 2_000, 0.1


def night(frame: pd.DataFrame, out: str, allowance: float, **keys: Any) -> Result:
    keys = keys or {"models": ["linear"], "folds": 10, "repeats": 1}
    evaluation = steps.gate(
        evaluate(frame, gates=[{"max_drop": allowance}], trial=False, **keys), Path(out)
    )
    result, held_out = evaluation.result, evaluation.experiment.reported
    (folder := run_folder(Path(out), result.name, result.run_id)).mkdir(parents=True)
    write_run(
        folder, result, evaluation.details, "", evaluation.predictions(), keys_table(held_out)
    )
    return result


def real_table(name: str) -> pd.DataFrame:
    whole = population((SEEN | UNSEEN)[name])
    return pd.DataFrame(whole.blocks[-1]).add_prefix("x").assign(y=whole.y)


def quiet_history(name: str, growing: bool, seed: int) -> dict[str, Any]:
    """The allowance is one point of AUC, or 1% of the target's spread."""
    table, random = real_table(name), np.random.default_rng(seed)
    allowance = 0.01 * (1 if table.y.nunique() == 2 else table.y.std())
    pool = table.sample(3_000, random_state=random, ignore_index=True)

    def frames() -> Iterator[pd.DataFrame]:
        for at in range(NIGHTS):
            yield (
                pool[: int(1_000 * GROWTH**at)]
                if growing
                else table.sample(1_000, random_state=random)
            )

    with TemporaryDirectory() as out:
        failed = [not night(frame, out, allowance).gates_passed for frame in frames()][1:]
    return {"table": name, "rows": "growing" if growing else "fresh", "failed": np.mean(failed)}


def bad_night(fault: str, seed: int) -> dict[str, Any]:
    """The true AUC falls from 0.85 to 0.80, as the table grows and is shuffled."""
    random, rows = np.random.default_rng(seed), int(3_000 * GROWTH)
    y, before, after = random.integers(2, size=rows), *np.sqrt(2) * special.ndtri([0.85, 0.80])
    frame = pd.DataFrame(random.normal(size=(rows, 4))).add_prefix("x").assign(y=y)
    frame["x0"] += before * y
    worse = frame.copy()
    if fault == "a blurred column":
        worse["x0"] += random.normal(0, np.sqrt((before / after) ** 2 - 1), rows)
    else:
        worse["y"] ^= random.random(rows) < (1 - 0.30 / 0.35) / 2
    with TemporaryDirectory() as out:
        night(frame[:3_000], out, 0.02)
        result = night(worse.sample(frac=1, random_state=random), out, 0.02)
    return {"fault": fault, "caught": not result.gates_passed}


def draw_column(
    random: np.random.Generator,
    rows: int,
    levels: int | None,
    missing: float,
    skew: float,
    new: bool,
) -> pd.Series:
    """`new` moves every value to a level, or a range, that the others never take."""
    if levels is None:
        values = pd.Series(random.random(rows) + new)
    else:
        shares = np.arange(1, levels + 1) ** -skew
        codes = random.choice(levels, rows, p=shares / shares.sum())
        names = [f"{'new' if new else 'old'} {level}" for level in range(levels)]
        values = pd.Series(pd.Categorical.from_codes(codes, names))
    return values.mask(random.random(rows) < missing)


def drift_bound(levels: int | None, missing: float, nights: int) -> dict[str, Any]:
    """The test alone, as `max_shift: 0` on a table of this one column: the hardest case."""
    random, failed = np.random.default_rng([levels or 0, int(100 * missing)]), []
    for at in range(nights):
        sizes = (REFERENCE_ROWS, NIGHT_ROWS) if at % 4 < 2 else (1_000, 200)
        before, now = (
            draw_column(random, n, levels, missing, 1.0 * (at % 2), False) for n in sizes
        )
        failed.append(column_shift("c", before, now, FALSE_ALARMS).beyond_chance)
    return {"levels": levels or "numbers", "missing": missing, "failed": np.mean(failed)}


def drift_gate(changed: bool, seed: int) -> dict[str, Any]:
    """Whole runs, on a table with a column of every kind."""
    random = np.random.default_rng([seed, changed])

    def table(rows: int, new: bool) -> pd.DataFrame:
        columns = {
            f"levels {levels}, missing {missing}": draw_column(
                random, rows, levels, missing, 1.0 * (seed % 2), new
            )
            for levels, missing in product(LEVELS, MISSING)
        }
        p = random.random(rows).round(2)
        y = np.where(np.arange(rows) < 50, random.random(rows) < p, np.nan)
        return pd.DataFrame(columns).assign(flagged=1 * (p > 0.5), y=y)

    keys = {"models": {"live": {"column": "flagged"}}, "gates": [{"max_shift": MOST_SHIFT}]}
    before = table(REFERENCE_ROWS, False).drop(columns="flagged")
    result = evaluate(table(NIGHT_ROWS + 50, changed), reference_data=before, **keys).result
    over = [own.beyond_chance and own.distance > MOST_SHIFT for own in result.drift]
    assert len(over) == len(LEVELS) * len(MISSING)
    return {"changed": changed, "failed": not result.gates_passed, "columns over": np.mean(over)}


@cache
def in_use(name: str) -> tuple[pd.DataFrame, float]:
    """A real table with a linear model's logged predictions, and its true AUC or MAE."""
    table = real_table(name)
    x, y = table.drop(columns="y"), table.y
    if y.nunique() == 2:
        p = LogisticRegression().fit(x, y).predict_proba(x)[:, 1].round(3)
        return table.iloc[:, :3].assign(y=y, p=p), roc_auc_score(y, p)
    p = LinearRegression().fit(x, y).predict(x)
    return table.iloc[:, :3].assign(y=y, p=p), mean_absolute_error(y, p)


def latest_period(name: str, broken: bool, begun: int, seed: int) -> dict[str, Any]:
    """Four periods of 300 rows, and `begun` rows of a fifth. A model breaks in the fourth.

    The limit is 0.07 of AUC, or a fifth of the MAE, from the truth.
    """
    (table, truth), random = in_use(name), np.random.default_rng([seed, broken])
    frame, reference = (table.sample(rows, random_state=random) for rows in (1_200 + begun, 2_000))
    if broken:
        frame["p"] = np.append(frame.p[:900], random.permutation(frame.p[900:]))
    limit, allowance = {"metric": "mae", "max": 1.2 * truth}, 0.02 * truth
    if table.y.nunique() == 2:
        limit, allowance = {"metric": "roc_auc", "min": truth - 0.07}, 0.02
    gates = [limit, {"max_drop": allowance}, {"beats_baseline": True}, {"max_shift": MOST_SHIFT}]
    keys = {"models": {"live": {"column": "p"}}, "champion": "live", "metric": limit["metric"]}
    result = evaluate(frame, by=300, reference_data=reference, gates=gates, **keys).result
    return {
        "table": name,
        "broken": broken,
        "begun": begun,
        "failed": not result.gates_passed,
        **{kind: not gate.passed for kind, gate in zip(GATES, result.gates, strict=True)},
        "finding": any(finding.code.endswith("_lately") for finding in result.findings),
    }


def short_night(name: str, ruined: bool, rows: int, nights: int) -> dict[str, Any]:
    """Each follows a night of 3,000 rows. A ruined model's predictions are shuffled."""
    (table, truth), random = in_use(name), np.random.default_rng([rows, ruined, nights])
    metric, allowance = ("roc_auc", 0.02) if table.y.nunique() == 2 else ("mae", 0.02 * truth)
    keys: dict[str, Any] = {"models": {"live": {"column": "p"}}, "metric": metric}
    gates, failed = [{"model": "live", "max_drop": allowance}], []
    with TemporaryDirectory() as out:
        night(table[["y", "p"]].sample(3_000, random_state=random), out, allowance, **keys)
        while len(failed) < nights:
            frame = table[["y", "p"]].sample(rows, random_state=random)
            if ruined:
                frame["p"] = random.permutation(frame.p)
            if frame.y.nunique() > 1:
                tonight = evaluate(frame, gates=gates, trial=False, **keys)
                failed.append(not steps.gate(tonight, Path(out)).result.gates_passed)
    return {"table": name, "ruined": ruined, "rows": rows, "failed": np.mean(failed)}


def latest_origins(panel: Panel, times_worse: int, nights: int) -> dict[str, Any]:
    """Twelve origins, of which one or three are the latest period. Any sure drop fails.

    The baseline errs as much as the model does, or half as much again.
    """
    name, values, season, horizon = panel
    plain, live = errors_of(values.astype(float), season, horizon)
    series = np.resize(range(len(values)), max(len(values), -(-30 // horizon)))  # to fill a period
    keys: dict[str, Any] = {"time": "day", "cutoff": "cutoff", "series": "shop", "metric": "mae"}
    keys |= {"models": {"live": {"column": "p"}}, "baseline": {"column": "plain"}}
    random, failed = np.random.default_rng([times_worse, nights]), []
    for at in range(nights):
        late, lead = (1, 3)[at % 2], (1, 1.5)[at // 2 % 2]
        origins = random.integers(len(live) - 11 * horizon) + horizon * np.arange(12)
        own, theirs = (errors[origins][:, series] for errors in (live, plain))
        own[-late:] *= times_worse
        origin, shop, ahead = np.indices(own.shape).reshape(3, -1)
        y = random.normal(size=own.size)
        frame = pd.DataFrame({"cutoff": horizon * origin, "shop": shop, "y": y})
        frame = frame.assign(
            day=frame.cutoff + ahead + 1, p=y + own.ravel(), plain=y + lead * theirs.ravel()
        )
        gates = [{"model": "live", "max_drop": 0}]
        result = evaluate(frame, by=late * own[0].size, gates=gates, **keys).result
        failed.append(not result.gates_passed)
    return {"panel": name, "times worse": times_worse, "failed": np.mean(failed)}


def shifted_features(learner: Any, seed: int) -> dict[str, Any]:
    """On a real table, rows are drawn by their features alone, so the target follows its rule."""
    table, random = real_table("late flights"), np.random.default_rng(seed)
    table = table.sample(frac=1, random_state=random)
    model = learner.fit(table[:5_000].drop(columns="y"), table.y[:5_000])
    known, rest = table[5_000:10_000], table[10_000:]
    later = rest.sample(
        5_000, weights=special.expit(3 * rest.x1), replace=True, random_state=random
    )
    frame = pd.concat([known, later.assign(y=None)])
    result = evaluate(frame, models={"live": {"fitted": model}}).result
    truth, estimate = (
        model.score(later.drop(columns="y"), later.y),
        result.periods[0].estimated["live"]["accuracy"],
    )
    found = {
        "learner": type(learner).__name__,
        "moved by": abs(truth - result.models["live"].metrics["accuracy"].value),
        "withheld": estimate.value is None,
    }
    if estimate.value is None:
        return found
    return found | {
        "error": abs(truth - estimate.value),
        "within 0.02": abs(truth - estimate.value) <= 0.02,
        "covered": estimate.low <= truth <= estimate.high,
    }


def main(wanted: list[str]) -> None:
    learners = LogisticRegression(), RandomForestClassifier(50), HistGradientBoostingClassifier()
    watches = [
        *product(WATCHED, [False], (0, 40), range(100)),
        *product(WATCHED, [True], (0, 40), range(10)),
    ]
    short = product(WATCHED, (True, False), (20, 60, 250, 400), [25])
    studies = {
        quiet_history: (product(TABLES, (False, True), range(3)), ["table", "rows"]),
        bad_night: (product(("a blurred column", "wrong labels"), range(60)), "fault"),
        drift_bound: (product(LEVELS, MISSING, [1_000]), ["levels", "missing"]),
        drift_gate: ([*product([False], range(200)), *product([True], range(40))], "changed"),
        latest_period: (watches, ["broken", "begun", "table"]),
        short_night: (short, ["ruined", "rows", "table"]),
        latest_origins: (
            ((panel, *case) for panel in real() for case in ((1, 60), (10, 12))),
            ["times worse", "panel"],
        ),
        shifted_features: (product(learners, range(15)), "learner"),
    }
    with Parallel(-1) as pool:
        for study, (cases, by) in studies.items():
            if study.__name__ in wanted or not wanted:
                found = pd.DataFrame(pool(delayed(study)(*case) for case in cases))
                means = found.groupby(by, sort=False).mean()
                print(means.round(3).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
