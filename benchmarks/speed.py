"""foldwise against a careful scikit-learn script, and against the fits alone."""

import shutil
import sys

from harness import (
    WORKLOAD,
    Bench,
    Measured,
    alternate,
    argument_parser,
    median_seconds,
    meets,
    need_workload,
    open_bench,
)

# (repeats, peer) -> the most that foldwise may take, as a share of the peer's time
GOALS = {(5, "by_hand.py"): 0.55, (1, "by_hand.py"): 0.65}
RERUN_GOAL = 0.3


def compare(bench: Bench, repeats: int, rounds: int) -> bool:
    print(f"10 folds x {repeats}")
    workload = (WORKLOAD / "churn.yaml", "--repeats", repeats)
    filled = bench.folder / f"filled-{repeats}"

    def from_empty() -> Measured:
        shutil.rmtree(filled, ignore_errors=True)
        return bench.foldwise(*workload, out=filled)

    runs = alternate(
        {
            "foldwise": from_empty,
            "foldwise, unchanged rerun": lambda: bench.foldwise(*workload, out=filled),
            "by_hand.py": lambda: bench.python(WORKLOAD / "by_hand.py", repeats),
            "floor.py": lambda: bench.python(WORKLOAD / "floor.py", repeats),
        },
        rounds,
    )
    ours = median_seconds(runs["foldwise"])
    verdicts = [
        meets(f"foldwise / {peer}", ours / median_seconds(runs[peer]), GOALS.get((repeats, peer)))
        for peer in ("by_hand.py", "floor.py")
    ]
    reruns = runs["foldwise, unchanged rerun"]
    share = median_seconds(reruns) / median_seconds(runs["by_hand.py"])
    verdicts.append(meets("rerun / by_hand.py", share, RERUN_GOAL))
    refitted = max(run.fits_computed for run in reruns)
    return all([*verdicts, meets("fits in a rerun", refitted, 0)])


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, nargs="+", default=[1, 5], help="of the 10 folds")
    arguments = parser.parse_args()
    need_workload()
    with open_bench(arguments) as bench:
        verdicts = [compare(bench, repeats, arguments.rounds) for repeats in arguments.repeats]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
