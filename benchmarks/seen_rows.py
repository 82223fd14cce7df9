"""How often `seen_rows` is raised for models that were fitted elsewhere.

Each model is fitted on half of a table, then scored on that half and on the other.
"""

import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets, ensemble, neighbors, svm
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evalcore.analysis.memorised import too_good
from evalcore.api import spec_and_frames
from evalcore.fitting.pretrained.asking import answer
from evalcore.pipeline import steps


def tables() -> Iterator[tuple[str, Any, Any, bool]]:
    for name in ("iris", "wine", "breast_cancer", "digits", "diabetes"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True), name != "diabetes"
    for noise in (0, 0.3):
        yield f"moons {noise}", *datasets.make_moons(600, noise=noise, random_state=0), True
        yield (
            f"friedman {noise}",
            *datasets.make_friedman1(600, noise=5 * noise, random_state=0),
            False,
        )
    for gap in (0.5, 1, 3):
        yield (
            f"clusters {gap}",
            *datasets.make_classification(600, 8, class_sep=gap, random_state=0),
            True,
        )
    x = np.random.default_rng(0).uniform(0, 3, (1000, 2))
    yield "chessboard", x, x.astype(int).sum(axis=1) % 2, True


def models(classify: bool) -> dict[str, Any]:
    kind = "Classifier" if classify else "Regressor"
    return {
        "forest": getattr(ensemble, f"RandomForest{kind}")(50, random_state=0),
        "boosting": getattr(ensemble, f"HistGradientBoosting{kind}")(random_state=0),
        "1 neighbour": make_pipeline(StandardScaler(), getattr(neighbors, f"KNeighbors{kind}")(1)),
        "svm": make_pipeline(StandardScaler(), svm.SVC(C=10) if classify else svm.SVR(C=10)),
    }


def is_raised(model: Any, frame: pd.DataFrame) -> bool:
    spec, frames = spec_and_frames(frame, {"target": "y", "models": {"live": {"fitted": model}}})
    plan = steps.split(spec, steps.load(spec, frames))
    said = answer(plan.dataset, plan.fitted[0]).answers["labelled"]
    return too_good(model, said, plan.dataset) is not None


def main() -> None:
    tally: Counter[str] = Counter()
    for name, x, y, classify in tables():
        frame = pd.DataFrame(x).add_prefix("x").assign(y=y).sample(frac=1, random_state=0)
        old, new = frame[: len(frame) // 2], frame[len(frame) // 2 :]
        for label, model in models(classify).items():
            model.fit(old.drop(columns="y"), old.y)
            on_old, on_new = (model.score(own.drop(columns="y"), own.y) for own in (old, new))
            caught, false_alarm = is_raised(model, old), is_raised(model, new)
            flattered = on_old - on_new >= 0.1
            tally.update(
                honest=1, alarms=false_alarm, flattered=flattered, caught=flattered and caught
            )
            outcomes = f"seen {on_old:.2f} {caught!s:5}  new {on_new:.2f} {false_alarm}"
            print(f"{name:14} {label:12} {outcomes}")
    print(f"Raised on new rows: {tally['alarms']} of {tally['honest']}.")
    print(f"Raised where seen rows add 0.1 or more: {tally['caught']} of {tally['flattered']}.")


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main()
