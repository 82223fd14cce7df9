"""The process of foldwise's own Prefect server. `embedded.py` starts it.

It prints its port once it listens, and stops when its standard input closes, which also happens
when its parent is killed.
"""

import asyncio
import gc
import os
import socket
import sys
import threading
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

STOP_SECONDS = 10
_USED_BY_A_RUN = {
    *("", "/admin", "/artifacts", "/csrf-token"),
    *("/events", "/flow_runs", "/flows", "/logs"),
}


def prepare_database(home: Path) -> None:
    """Migrate once for each version of Prefect, and one process at a time."""
    from prefect.server.database import provide_database_interface

    database, stamp = home / "prefect.db", home / "migrated"
    with FileLock(home / "migration.lock"):
        if not {stamp, database} <= set(home.iterdir()):  # unlike `exists`, this hides no error
            # A first migration that was cut short cannot be resumed, and holds no history yet.
            for file in (stamp, *home.glob("prefect.db*")):
                file.unlink(missing_ok=True)
        if not stamp.exists() or stamp.read_text("utf-8") != version("prefect"):
            asyncio.run(provide_database_interface().create_db())
            stamp.write_text(version("prefect"), "utf-8")


def warm_up(app: Any) -> None:
    """What the first requests would wait for is done while the command is still importing."""
    from sqlalchemy.orm import configure_mappers

    configure_mappers()
    # Of the routers that a run uses, this one comes last, so finding it builds them all.
    scope = {"type": "http", "method": "GET", "path": "/hello", "headers": []}
    any(route.matches(dict(scope))[0].value for route in app.api_app.routes)


def main(home: Path, host: str, port: int) -> None:
    listening = threading.Event()

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        if listening.is_set():
            server.should_exit = True
            time.sleep(STOP_SECONDS)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    gc.disable()  # collections double the time that Prefect's import takes
    listener = socket.create_server((host, port))
    os.chdir(home)  # away from the user's .env and prefect.toml
    import uvicorn
    from prefect.server.api import server as api

    from foldwise.flows.server.guard import guard
    from foldwise.flows.server.mending import let_writers_wait, mended

    let_writers_wait()
    prepare_database(home)
    # FastAPI builds each router that a request passes on its way, which takes half a second.
    routers = sorted(api.API_ROUTERS, key=lambda router: router.prefix not in _USED_BY_A_RUN)
    api.API_ROUTERS = tuple(routers)  # type: ignore[assignment]
    guard(app := api.create_app())
    warm_up(app)
    config = uvicorn.Config(
        mended(app),
        log_level="warning",
        timeout_keep_alive=60,  # longer than a client's, or it may close one that is being reused
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()
    listening.set()
    print(listener.getsockname()[1], flush=True)
    server.run([listener])  # on its way out, it stores the task runs that it still holds
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
