"""Memory and time for `linear` and `boosting` on a large CSV, and on one a tenth of its size.

The goal is for proportional set sizes (PSS), which count a shared page once. The sum of resident
sizes, which counts it once for each process, is printed too. It stands in where there is no PSS.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import alternate, argument_parser, median_seconds, meets, open_bench

COLUMNS = 30
WORK = ("--target=y", "--models=linear,boosting", "--method=kfold", "--folds=5")


def write_table(path: Path, rows: int) -> Path:
    """Normal columns; the target has a linear part, an interaction and noise."""
    random = np.random.default_rng(0)
    columns = random.normal(size=(COLUMNS, rows)).round(5)
    signal = columns[:5].sum(axis=0) + 2 * columns[5] * columns[6] + 2 * random.normal(size=rows)
    named = {f"x{position}": column for position, column in enumerate(columns)}
    pyarrow.csv.write_csv(pa.table({**named, "y": (signal > 0).astype(int)}), path)
    return path


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the larger table")
    arguments = parser.parse_args()
    with open_bench(arguments) as bench:
        contenders = {
            f"{rows:,} rows": partial(
                bench.foldwise, write_table(bench.folder / f"{rows}.csv", rows), *WORK, watch=True
            )
            for rows in (arguments.rows // 10, arguments.rows)
        }
        print(f"{COLUMNS} columns, 5 folds")
        small, large = alternate(contenders, arguments.rounds).values()
    verdicts = [
        meets("peak GB, all processes", max(run.peak.held for run in large) / 1e9, 2),
        meets("sum of resident sizes, GB", max(run.peak.resident for run in large) / 1e9, None),
        meets("time, large / small", median_seconds(large) / median_seconds(small), 12),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
