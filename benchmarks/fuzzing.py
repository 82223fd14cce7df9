"""Feeds damaged tables and specs to the readers, and lists each kind of traceback once.

python -m benchmarks.fuzzing [SECONDS] [FIRST SEED]
"""

import resource
import sys
import time
import traceback
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.fuzzing import try_one


def fuzz(folder: Path, seconds: int = 600, first: int = 0) -> bool:
    end, slowest, places = time.monotonic() + seconds, (0.0, 0), set[object]()
    for seed in count(first):
        if (start := time.monotonic()) > end:
            break
        try:
            try_one(seed, folder)
        except Exception as error:  # noqa: BLE001 - what we are looking for
            ours = [
                f for f in traceback.extract_tb(error.__traceback__) if "evalcore" in f.filename
            ]
            if (place := (type(error), ours[-1].filename, ours[-1].lineno)) not in places:
                places.add(place)
                print(f"seed {seed}: {error!r:.200} at {place[1]}:{place[2]}", flush=True)
        slowest = max(slowest, (time.monotonic() - start, seed))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{seed - first:,} inputs, {len(places)} kinds of traceback, at most {peak} MB.")
    print(f"The slowest took {slowest[0]:.1f} s (seed {slowest[1]}).")
    return not places


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.exit(not fuzz(Path(scratch), *map(int, sys.argv[1:])))
