"""Runs whole processes in turn, and reports medians and ratios."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

WORKLOAD = Path(__file__).resolve().parents[2] / "shared" / "speed"
_SAMPLE_SECONDS = 0.1


class Memory(NamedTuple):
    """Bytes, summed over all processes."""

    held: int = 0  # a shared page counts once
    resident: int = 0  # a shared page counts for each process


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak: Memory  # 0 unless it was watched
    output: str

    @property
    def fits_computed(self) -> int:
        return json.loads(self.output)["fits"]["computed"]


@dataclass(frozen=True)
class Bench:
    folder: Path
    flags: tuple[str, ...]

    def foldwise(
        self, *arguments: object, out: Path | None = None, watch: bool = False
    ) -> Measured:
        """On two workers, with the full report. The cache is empty unless `out` is given."""
        with tempfile.TemporaryDirectory(dir=self.folder) as empty:
            command = [Path(sys.executable).with_name("foldwise"), "run", *arguments, *self.flags]
            return self._measure([*command, "--jobs", 2, "--json", "--out", out or empty], watch)

    def python(self, *arguments: object) -> Measured:
        return self._measure([sys.executable, *arguments], watch=False)

    def _measure(self, command: Sequence[object], watch: bool) -> Measured:
        # A Prefect home of its own names no server, so the embedded one is used.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
        environment["PREFECT_HOME"] = str(self.folder / "prefect")
        words, peak = [str(word) for word in command], Memory()
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
            started = time.perf_counter()
            process = psutil.Popen(
                words, cwd=self.folder, env=environment, stdout=output, stderr=messages
            )
            while watch and process.poll() is None:
                peak = Memory(*map(max, peak, _memory(process)))
                time.sleep(_SAMPLE_SECONDS)
            status = process.wait()
            seconds = time.perf_counter() - started
            output.seek(0)
            messages.seek(0)
            if status:
                sys.stderr.write(messages.read().decode())
                raise subprocess.CalledProcessError(status, words)
            return Measured(seconds, peak, output.read().decode())


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("rounds", type=int, nargs="?", default=3, help="runs of each (default 3)")
    parser.add_argument("--no-prefect", action="store_true", help="leave the server out")
    return parser


def need_workload() -> None:
    if not WORKLOAD.is_dir():
        sys.exit(f"This benchmark needs the workload in {WORKLOAD}.")


@contextmanager
def open_bench(arguments: argparse.Namespace) -> Iterator[Bench]:
    """One small run comes first, untimed: it makes Prefect's database and the font cache."""
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), ("--no-prefect",) if arguments.no_prefect else ())
        table = bench.folder / "warm.csv"
        table.write_text("x,y\n" + "".join(f"{row % 7},{row % 2}\n" for row in range(60)))
        bench.foldwise(table, "--target", "y", "--models", "linear", "--method", "holdout")
        yield bench


def alternate(
    contenders: Mapping[str, Callable[[], Measured]], rounds: int
) -> dict[str, list[Measured]]:
    """Each once a round, so that a slow spell of the machine falls on all alike."""
    runs: dict[str, list[Measured]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            runs[name].append(run())
    for name, its_runs in runs.items():
        each = ", ".join(f"{run.seconds:.1f}" for run in its_runs)
        print(f"  {name:<28}{median_seconds(its_runs):7.1f} s  ({each})", flush=True)
    return runs


def median_seconds(runs: Sequence[Measured]) -> float:
    return median(run.seconds for run in runs)


def meets(label: str, value: float, most: float | None) -> bool:
    met = most is None or value <= most
    goal = "" if most is None else f"    (at most {most:g}: {'met' if met else 'MISSED'})"
    print(f"  {label:<28}{value:7.2f}{goal}", flush=True)
    return met


def _memory(root: psutil.Process) -> Memory:
    held = resident = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                own = process.memory_full_info() if psutil.LINUX else process.memory_info()
                held, resident = held + getattr(own, "pss", own.rss), resident + own.rss
    return Memory(held, resident)
