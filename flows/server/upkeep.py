"""While `serve` runs: dead runs are ended and listed, and a dead server ends it all."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from threading import Event, Thread
from uuid import UUID

import httpx
from prefect import get_client
from prefect.exceptions import PrefectException

from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import say
from evalcore.execution.local.orphans import kill_descendants
from evalcore.report.listings import write_listings
from evalcore.store.attempts import record_killed
from foldwise.flows.server.delivery import events_fault
from foldwise.flows.server.embedded import EmbeddedServer
from foldwise.flows.server.owners import end_dead_runs

SWEEP_SECONDS = 10


@contextmanager
def keeping_watch(
    server: EmbeddedServer | None, out: Path, lost: Callable[[FoldwiseError], None]
) -> Iterator[None]:
    over = Event()
    overdue: set[UUID] = set()

    def sweep(runner_idle: bool) -> None:
        nonlocal overdue
        with suppress(httpx.HTTPError, PrefectException), get_client(sync_client=True) as client:
            overdue = end_dead_runs(client, bool(server), runner_idle, overdue)
        with suppress(FoldwiseError):  # the next run will report a folder that it cannot write to
            if record_killed(out):
                write_listings(out)

    def sweep_on() -> None:
        while not over.wait(SWEEP_SECONDS):
            sweep(runner_idle=False)

    if server:
        Thread(target=_follow, args=(server, lost), daemon=True).start()
    elif fault := events_fault():
        logging.getLogger("evalcore").warning(fault)
    sweep(runner_idle=True)
    Thread(target=copy_context().run, args=(sweep_on,), daemon=True).start()
    try:
        yield
    finally:
        over.set()
        sweep(runner_idle=True)


def _follow(server: EmbeddedServer, lost: Callable[[FoldwiseError], None]) -> None:
    if server.died():
        logging.disable()  # or every call that is under way would print its traceback
        kill_descendants(os.getpid())
        lost(
            FoldwiseError(
                say(
                    "The Prefect server has died; {log} may say why. Start `foldwise serve` "
                    "again: reports and finished folds are kept.",
                    log=server.home / "server.log",
                )
            )
        )
