"""`foldwise compare`: its time over many runs, and how often luck passes for a better model.

python -m benchmarks.comparing [speed] [seeds] [equals] [draws]
"""

import itertools
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.inline import evaluate
from evalcore.analysis.row_tables import keys_table
from evalcore.formats.scores import Score
from evalcore.history.comparing.ranking import _corrected, _places, rank_runs
from evalcore.history.comparing.scoring import Entry
from evalcore.pipeline.evaluation import Evaluation
from evalcore.report.ranking_page import write_page
from evalcore.spec.recording import spec_yaml
from evalcore.store.runs import new_run_id, run_folder, write_run
from evalcore.store.staging import staged

PLAIN = {"target": "y", "group": "none", "time": "none", "curves": False}
ROWS = 1_000


def table(seed: int, rows: int = ROWS) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 6))).add_prefix("x")
    return frame.assign(y=1 * (frame.x0 + frame.x1 / 2 + random.logistic(size=rows) > 1))


def store(out: Path, evaluation: Evaluation, name: str, jitter: float = 0) -> str:
    """With no report. A jitter too small to move a score makes its predictions its own."""
    result = evaluation.result.model_copy(update={"name": name, "run_id": new_run_id()})
    lines, experiment = evaluation.predictions(), evaluation.experiment
    lines["p:0"] *= 1 - jitter
    with staged(run_folder(out, name, result.run_id)) as draft:
        spec, keys = spec_yaml(experiment.spec), keys_table(experiment.reported)
        write_run(draft, result, evaluation.details, spec, lines, keys)
    return result.run_id


def speed(out: Path) -> None:
    evaluation = evaluate(table(0), models=["linear", "tree"], folds=5, **PLAIN)
    seconds = {}
    for runs in (2, 20, 200):  # the first only warms up
        for at in range(runs):
            store(out, evaluation, f"n{runs}", jitter=at * 1e-13)
        start = time.process_time()
        write_page(ranking := rank_runs([f"n{runs}"], out), out / "compare.html")
        seconds[runs] = time.process_time() - start
        assert len({own.entry.fingerprint for own in ranking.places if own.paired}) > runs
    print(f"CPU seconds: {seconds}; 200 runs take {seconds[200] / seconds[20]:.1f} times 20")


def seeds(out: Path) -> None:
    """One model under other folds is no better."""
    wrong = []
    for at in range(8):
        keys: dict[str, Any] = PLAIN | {"models": ["linear"], "folds": 5}
        runs = [store(out, evaluate(table(at), seed=s, **keys), f"t{at}") for s in range(5)]
        pairs = itertools.combinations(runs, 2)
        wrong += [
            rank_runs([f"t{at}/{r}" for r in pair], out).places[1].is_behind for pair in pairs
        ]
    print(f"Another seed was called clearly behind in {sum(wrong)} of {len(wrong)} pairs")


def equals(out: Path) -> None:
    """Five models that are truly as good as each other."""

    def noisy(seed: int, rows: int) -> pd.DataFrame:
        frame = table(seed, rows)
        scores = {f"m{at}": frame.x0 + frame[f"x{at + 1}"] for at in range(1, 5)}
        extra = np.random.default_rng(seed + 10**6).normal(size=rows)
        return pd.DataFrame(scores | {"m0": frame.x0 + extra, "y": frame.y})

    many = noisy(0, 1_000_000)
    truth, found = roc_auc_score(many.y, many.m0), []
    models = {f"m{at}": {"column": f"m{at}", "holds": "scores"} for at in range(5)}
    for at in range(1, 61):
        store(out, evaluate(noisy(at, 400), models=models, positive="1", **PLAIN), f"e{at}")
        ranking = rank_runs([f"e{at}"], out)
        best, wrong = ranking.places[0].entry.score.value, any(p.is_behind for p in ranking.places)
        found.append((wrong, best - truth, ranking.corrected - truth))
    share, raw, corrected = np.mean(found, axis=0)
    print(f"Of {len(found)} trials, {share:.1%} called an equal clearly behind")
    print(f"The best AUC was too high by {raw:.4f}, and once corrected by {corrected:.4f}")


def draws(_: Path) -> None:
    """200 models whose accuracy is truly 0.5, with the fewest resamples and with the most."""
    random, run = np.random.default_rng(0), evaluate(table(0, 100), models=["linear"]).result
    units, score = np.arange(400), Score(value=0.5)
    for count in (100, 1_000):
        found = []
        for _table in range(200):
            right = random.normal(size=400) + random.normal(size=(200, 400)) > 0
            right = right[np.argsort(-right.mean(axis=1))]
            weights, merits = random.poisson(size=(400, count)), right.mean(axis=1)
            drawn = 1.0 * right @ weights / weights.sum(axis=0)
            noises = drawn - drawn.mean(axis=1, keepdims=True)
            entries = [Entry(run, "", score, False, n, units, min(count, 400) - 1) for n in noises]
            wrong = any(own.is_behind for own in _places(entries, merits, noises))
            found.append((wrong, merits[0] - 0.5, (_corrected(merits, noises) or 0) - 0.5))
        print(f"{count} resamples: called behind, best's excess, corrected {np.mean(found, 0)}")


if __name__ == "__main__":
    for study in sys.argv[1:] or ("speed", "seeds", "equals", "draws"):
        with TemporaryDirectory() as folder:
            globals()[study](Path(folder))
