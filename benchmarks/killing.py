"""Kills `serve`, a run or a worker at random moments, and looks at what is left.

python -m benchmarks.killing [ROUNDS]
"""

import random
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from evalcore.store.runs import survey
from tests.flows.harness import Served, Workspace, wait_for
from tests.servers import migrate_prefect

VICTIMS = {"serve": "foldwise serve", "served run": "prefect.engine", "run": "foldwise run"}
VICTIMS |= {"worker": "popen_loky", "server": "server.process"}


def kill_one(workspace: Workspace, kind: str, dice: random.Random) -> bool:
    """At a random moment soon after there is one."""

    def found() -> list[psutil.Process]:
        lines = {}
        for process in workspace.processes():
            with suppress(psutil.Error, AttributeError):
                lines[process] = " ".join(process.cmdline())
                if process.parent().cmdline() == process.cmdline():  # a fork of the command
                    lines[process] = VICTIMS["worker"]
        return [process for process, line in lines.items() if VICTIMS[kind] in line]

    wait_for(found, kind)
    time.sleep(dice.uniform(0, 3 if kind == "worker" else 12))
    with suppress(IndexError, psutil.NoSuchProcess):
        dice.choice(found()).kill()
        return True
    return False


def play(workspace: Workspace, rounds: int) -> bool:
    dice, served, killed = random.Random(0), Served(workspace), Counter[str]()
    spec = workspace.spec("night.yaml", models=["linear", "forest"], folds=10, repeats=2)

    def runs(*states: str) -> list[dict]:
        return served.post("/flow_runs/filter", flow_runs={"state": {"type": {"any_": states}}})

    while killed.total() < rounds:
        kind, command = [*VICTIMS][killed.total() % len(VICTIMS)], None
        if kind == "run":
            command = workspace.start("run", spec, "--no-cache")
        else:
            served.launch("evaluate/on-demand", source=spec, cache=False)
        killed[kind] += (hit := kill_one(workspace, kind, dice))
        if hit and kind in ("serve", "server"):
            served.process.wait(60)
            wait_for(lambda: not workspace.processes(), "every process to end", 30)
            served = Served(workspace)
        if command:
            command.communicate()
        wait_for(lambda: not runs("RUNNING", "PENDING", "CANCELLING"), "a true state", 90)
    states = Counter(
        run["state_type"] for run in runs("COMPLETED", "CRASHED", "FAILED", "CANCELLED")
    )
    served.stop()
    time.sleep(2)
    reports, damaged = survey(workspace.folder / "reports")
    history = (workspace.folder / "reports" / "night" / "history.html").read_text("utf-8")
    listed = sum(run.run_id in history and Path(run.report_page).is_file() for run in reports)
    left = len(workspace.processes())
    print(f"killed {dict(killed)}; runs {dict(states)}")
    print(f"{len(reports)} reports, {listed} listed, {len(damaged)} damaged; {left} processes left")
    return states["COMPLETED"] <= listed == len(reports) and not damaged and not left


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        own = Workspace(Path(folder), migrate_prefect(Path(folder, "migrated")))
        try:
            sys.exit(0 if play(own, int(sys.argv[1]) if sys.argv[1:] else 20) else 1)
        finally:
            own.close()
