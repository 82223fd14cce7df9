"""Time and peak memory of reading a large CSV, against pandas.read_csv in the same run.

python benchmarks/reading.py [ROWS]

Exits 1 if load_dataset takes more than 1.5 times as long.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from evalcore.tables.assembly.loading import load_dataset
from evalcore.tables.files.reading import read_table
from evalcore.tables.options import TableOptions

ROUNDS, GOAL = 3, 1.5
FIRST = "few.csv"  # each reader has it before the clock starts, so that no import is timed


def write_table(path: Path, rows: int) -> None:
    """30 columns: an identifier, 20 measurements, 3 counts, 5 categories and the target."""
    rng = np.random.default_rng(0)
    columns = {"id": pa.array(np.arange(rows))}
    for n in range(20):
        gaps = rng.random(rows) < (0.01 if n < 5 else 0)
        columns[f"measure{n}"] = pa.array(rng.normal(0, 100, rows).round(6), mask=gaps)
    for n in range(3):
        columns[f"count{n}"] = pa.array(rng.poisson(20, rows))
    for n in range(5):
        levels = pa.array([f"level {level}" for level in range(3 * 4**n)])
        columns[f"category{n}"] = levels.take(rng.integers(len(levels), size=rows))
    columns["y"] = pa.array(["no", "yes"]).take(rng.integers(2, size=rows))
    csv.write_csv(pa.table(columns), path)


READERS: dict[str, Callable[[Path], object]] = {
    "pandas.read_csv": pd.read_csv,
    "our parse alone": lambda path: read_table(TableOptions(data=str(path), target="y")),
    "load_dataset": lambda path: load_dataset(TableOptions(data=str(path), target="y")),
}


def measure(reader: str, path: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the peak memory of the process in MB."""
    READERS[reader](path.with_name(FIRST))
    start, used = time.perf_counter(), time.process_time()
    READERS[reader](path)
    seconds, used = time.perf_counter() - start, time.process_time() - used
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, used, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    runs: dict[str, list[tuple[float, float, float]]] = {reader: [] for reader in READERS}
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        path = Path(folder) / "table.csv"
        fresh.submit(write_table, path, rows).result()
        write_table(path.with_name(FIRST), 200)
        print(f"{rows:,} x 30, {path.stat().st_size / 1e6:.0f} MB; best of {ROUNDS}")
        for _ in range(ROUNDS):
            for reader, results in runs.items():
                results.append(fresh.submit(measure, reader, path).result())
    for reader, results in runs.items():
        seconds, used, peak = map(min, zip(*results, strict=True))
        print(f"{reader:16} {seconds:6.2f} s  {used:6.2f} CPU s  {peak:6.0f} MB at the peak")
    ratio = min(runs["load_dataset"])[0] / min(runs["pandas.read_csv"])[0]
    print(f"ratio {ratio:.2f} (at most {GOAL})")
    return int(ratio > GOAL)


if __name__ == "__main__":
    sys.exit(main())
