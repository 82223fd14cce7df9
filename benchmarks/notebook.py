"""A notebook's later calls of `evaluate`, against `cross_validate` on the same 50 splits."""

import sys
import time
from collections.abc import Callable

from harness import Measured, Memory, alternate, median_seconds, meets
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import evalcore

METRICS = ["roc_auc", "accuracy", "precision", "recall", "f1"]
X, Y = load_breast_cancer(return_X_y=True, as_frame=True)


def by_hand() -> None:
    splits = RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=0)
    for model in (LogisticRegression(max_iter=1000), DecisionTreeClassifier(random_state=0)):
        cross_validate(make_pipeline(StandardScaler(), model), X, Y, cv=splits, scoring=METRICS)


def ours() -> None:
    """With its defaults: those splits, every metric, training scores and learning curves."""
    evalcore.evaluate(X, Y, models=["linear", "tree"])


def timed(call: Callable[[], None]) -> Measured:
    started = time.perf_counter()
    call()
    return Measured(time.perf_counter() - started, Memory(), "")


def main() -> int:
    print(f"  {'the first call':<28}{timed(ours).seconds:7.1f} s")
    runs = alternate({"a later call": lambda: timed(ours), "by hand": lambda: timed(by_hand)}, 9)
    ratio = median_seconds(runs["a later call"]) / median_seconds(runs["by hand"])
    return 0 if meets("foldwise / by hand", ratio, 1) else 1


if __name__ == "__main__":
    sys.exit(main())
