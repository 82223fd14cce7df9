"""The peak memory of `foldwise predict` on a small file and on a large one.

python benchmarks/predicting.py [ROWS]
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SMALL = 50_000


def prepare(folder: Path, large: int) -> None:
    import numpy as np
    import pandas as pd

    import evalcore

    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(large, 8)).round(4)).add_prefix("x")
    table = table.assign(plan=rng.choice(list("abc"), large), key=np.arange(large))
    table["y"] = table.x0 + rng.normal(size=large) > 0
    keys = {"models": ["linear"], "folds": 2, "curves": False, "id": "key", "save_model": True}
    saved = evalcore.evaluate(table.head(1_000), "y", jobs=1, **keys).pickled_model
    (folder / "model.pkl").write_bytes(saved or b"")
    for rows in (SMALL, large):
        table.head(rows).to_csv(folder / f"{rows}.csv", index=False)
        table.head(rows).to_parquet(folder / f"{rows}.parquet")


def main(large: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Apart, since a child's peak starts from its parent's size.
        making = multiprocessing.Process(target=prepare, args=(Path(folder), large))
        making.start()
        making.join()
        command = Path(sys.executable).with_name("foldwise"), "predict", "model.pkl"
        for name in (f"{rows}.{form}" for form in ("csv", "parquet") for rows in (SMALL, large)):
            child = subprocess.Popen([*command, name], cwd=folder, stdout=subprocess.DEVNULL)
            _, status, used = os.wait4(child.pid, 0)
            assert not status
            seconds = used.ru_utime + used.ru_stime
            print(f"{name:>16}: {used.ru_maxrss / 1024:.0f} MB, {seconds:.1f} CPU s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
