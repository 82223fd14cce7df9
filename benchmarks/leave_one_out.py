"""Leave-one-out of `linear` against cross_val_predict with two jobs, on the same pipeline.

Fixed start-up is what each side takes for two folds, and is subtracted.
"""

import sys
from itertools import islice

from harness import (
    WORKLOAD,
    alternate,
    argument_parser,
    median_seconds,
    meets,
    need_workload,
    open_bench,
)

PEER = """
import sys
sys.path.insert(0, sys.argv[1])
from churn_models import load, models, preprocessing
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline

features, target = (part.iloc[: int(sys.argv[2])] for part in load())
pipeline = make_pipeline(preprocessing(), models()["linear"])
splits = LeaveOneOut() if sys.argv[3] == "all" else 2
cross_val_predict(pipeline, features, target, cv=splits, n_jobs=2, method="predict_proba")
"""


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, default=1_000, help="the first rows of the churn table")
    arguments = parser.parse_args()
    need_workload()
    with open_bench(arguments) as bench:
        table = bench.folder / "churn.csv"
        with (WORKLOAD.parent / "data" / "telco_churn.csv").open("rb") as whole:
            table.write_bytes(b"".join(islice(whole, arguments.rows + 1)))
        ours = (table, "--target=Churn", "--drop=customerID", "--models=linear", "--no-curves")
        peer = ("-c", PEER, WORKLOAD, arguments.rows)
        print(f"Leave-one-out on {arguments.rows:,} rows")
        runs = alternate(
            {
                "foldwise": lambda: bench.foldwise(*ours, "--method=leave_one_out"),
                "cross_val_predict": lambda: bench.python(*peer, "all"),
                "foldwise, start-up": lambda: bench.foldwise(*ours, "--method=kfold", "--folds=2"),
                "cross_val_predict, start-up": lambda: bench.python(*peer, "two"),
            },
            arguments.rounds,
        )
    our_work, their_work = (
        median_seconds(runs[name]) - median_seconds(runs[f"{name}, start-up"])
        for name in ("foldwise", "cross_val_predict")
    )
    if min(our_work, their_work) <= 0:
        sys.exit("The fits are lost in the noise of start-up. Use more rows or rounds.")
    return 0 if meets("ratio, less start-up", our_work / their_work, 1) else 1


if __name__ == "__main__":
    sys.exit(main())
