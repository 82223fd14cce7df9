"""How often is a winner named between two learners that are equally good on average?

Usage: python -m benchmarks.ties [--task "marital status"] [--tables 100]

The two models that are fitted on one table can still differ, so each winner's true lead is taken.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import real_tables
from benchmarks.calibration import MEASURED, REAL
from benchmarks.trial import Trial, unseen
from evalcore.metrics.scoring import measure


def tie(task: str, rows: int, learner: str, seed: int) -> dict:
    whole = real_tables.population(REAL[task])
    draw = real_tables.sample(REAL[task], np.random.default_rng([rows, seed]), rows)
    trial = Trial(draw, "auto", learner, seed)
    found, every = trial.rank_models(MEASURED[whole.target.problem][:1]), np.arange(len(whole.y))
    leader, other = (name for name in found.order if name in trial.entrants)
    ours, theirs = (
        measure(
            [found.metric], whole.predictions(unseen(draw, whole, *trial.entrants[name]), every)
        )
        for name in (leader, other)
    )
    true_lead = found.metric.sign * (ours - theirs).item()
    low, high = found.reported.lead(leader, other) or (np.nan, np.nan)
    return {
        "rows": rows,
        "learner": learner,
        "clear": found.clear,
        "clear, within the margin": found.clear and true_lead <= found.margin,
        "clear, and behind": found.clear and true_lead < 0,
        "truly apart": abs(true_lead) > found.margin,
        "lead covered": low <= true_lead <= high,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=REAL, default="marital status")
    parser.add_argument("--tables", type=int, default=100, help="for each size and learner")
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    cases = product((200, 3000), ("ridge", "tree"), range(given.tables))
    ties = pd.DataFrame(Parallel(given.jobs)(delayed(tie)(given.task, *case) for case in cases))
    for keys in (["rows", "learner"], ["rows"]):
        print((100 * ties.groupby(keys).mean(numeric_only=True)).round(1).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
