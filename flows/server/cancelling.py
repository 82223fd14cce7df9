"""`prefect flow-run cancel`, for a run that the command started. No runner watches over those."""

import os
import signal
from contextlib import suppress
from contextvars import copy_context
from threading import Event, Thread
from typing import Any, Self
from uuid import UUID

import httpx
from prefect import Flow, State
from prefect.client.orchestration import get_client
from prefect.client.schemas import FlowRun
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled

from foldwise.flows.server.logs import expect_cancellation, write_last_line

POLL_SECONDS = 3


class CancelWatch:
    """Wrap the call of the flow in it."""

    def __init__(self, flow: Flow[..., Any]) -> None:
        flow.on_running(self._start)
        self._over = Event()
        self._cancelled: UUID | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._over.set()
        if self._cancelled:  # the signal was recorded as a crash
            with get_client(sync_client=True) as client:
                client.set_flow_run_state(self._cancelled, Cancelled(), force=True)
                write_last_line(client, self._cancelled, Cancelled())
            raise KeyboardInterrupt  # it was meant, so it is not listed as a failed attempt

    def _start(self, flow: Flow[..., Any], flow_run: FlowRun, state: State) -> None:
        Thread(target=copy_context().run, args=(self._watch, flow_run.id), daemon=True).start()

    def _watch(self, run: UUID) -> None:
        with get_client(sync_client=True) as client:
            while not self._over.wait(POLL_SECONDS):
                with suppress(httpx.HTTPError, ObjectNotFound):
                    state = client.read_flow_run(run).state
                    if state and state.is_cancelling() and not self._over.is_set():
                        self._cancelled = run
                        expect_cancellation(run)
                        os.kill(os.getpid(), signal.SIGTERM)
                        return
