"""Nightly runs: how often `max_drop` rings with no cause, what it catches, and how well scores
are estimated before labels arrive.

    python -m benchmarks.nights [HISTORIES]
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from benchmarks.inline import evaluate
from benchmarks.real_tables import SEEN, UNSEEN, population
from evalcore.analysis.row_tables import keys_table
from evalcore.documents.result import Result
from evalcore.pipeline import steps
from evalcore.store.runs import run_folder, write_run

NIGHTS, GROWTH = 30, 1.03
TABLES = ("doctor visits", "diamond prices", "flight delays", "wages")


def night(frame: pd.DataFrame, out: str, allowance: float) -> Result:
    keys: dict[str, Any] = {"models": ["linear"], "folds": 10, "repeats": 1}
    evaluation = steps.gate(evaluate(frame, gates=[{"max_drop": allowance}], **keys), Path(out))
    result, stage = evaluation.result, evaluation.evidence.reported
    (folder := run_folder(Path(out), result.name, result.run_id)).mkdir(parents=True)
    write_run(folder, result, evaluation.details, "", evaluation.predictions(), keys_table(stage))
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
    return {
        "learner": type(learner).__name__,
        "moved by": abs(truth - result.models["live"].metrics["accuracy"].value),
        "error": abs(truth - estimate.value),
        "within 0.02": abs(truth - estimate.value) <= 0.02,
        "covered": estimate.low <= truth <= estimate.high,
    }


def main(histories: int) -> None:
    learners = LogisticRegression(), RandomForestClassifier(50), HistGradientBoostingClassifier()
    studies = {
        quiet_history: (product(TABLES, (False, True), range(histories)), ["table", "rows"]),
        bad_night: (product(("a blurred column", "wrong labels"), range(20 * histories)), "fault"),
        shifted_features: (product(learners, range(5 * histories)), "learner"),
    }
    with Parallel(-1) as pool:
        for study, (cases, by) in studies.items():
            found = pd.DataFrame(pool(delayed(study)(*case) for case in cases))
            print(found.groupby(by).mean().round(3).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
