"""Makes runs as the form does, while `serve` polls, and counts the answers. None is executed.

python -m benchmarks.starting_runs [RUNS]
"""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.flows.harness import Served, Workspace
from tests.servers import migrate_prefect

FRESH = {"Connection": "close"}  # the server drops a connection after a 503


def answers(served: Served, runs: int, at_once: int) -> Counter[int]:
    deployment = served.get("/deployments/name/evaluate/on-demand")["id"]
    later = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}
    body = {"parameters": {"source": "small.csv", "target": "y"}, "state": later}

    def start(_: int) -> int:
        path = f"/deployments/{deployment}/create_flow_run"
        return served.client.post(path, json=body, headers=FRESH).status_code

    with ThreadPoolExecutor(at_once) as pool:
        return Counter(pool.map(start, range(runs)))


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 500
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), migrate_prefect(Path(folder, "migrated")))
        try:
            served = Served(workspace)
            counted = {at_once: answers(served, runs, at_once) for at_once in (1, 4)}
        finally:
            workspace.close()
    for at_once, statuses in counted.items():
        print(f"{at_once} at a time: {dict(statuses)}")
    sys.exit(any(set(statuses) != {201} for statuses in counted.values()))
