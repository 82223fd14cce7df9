"""Task runs and alerts travel as events, over a WebSocket, and Prefect loses them in silence."""

from prefect.client.orchestration import get_client
from prefect.events.clients import NullEventsClient, get_events_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.utilities.asyncutils import run_coro_as_sync

DRAIN_SECONDS = 60


def events_fault() -> str | None:
    """Where they cannot get through, no more are sent: each would wait for its retries."""

    async def knock() -> None:
        async with get_events_client(reconnection_attempts=1):
            pass

    try:
        run_coro_as_sync(knock())
    except Exception as error:  # noqa: BLE001 - Prefect raises a bare one for a refused password
        EventsWorker.set_client_override(NullEventsClient)
        return (
            f"The Prefect server takes no events ({type(error).__name__}), so it will show no "
            "task runs, and a failed gate will raise no alert. If it is behind a proxy, let "
            "WebSockets through."
        )
    return None


def drained() -> bool:
    """Whether all that was queued has left. Prefect has no public way to wait for that."""
    if get_client(sync_client=True).api_healthcheck():  # gives the error
        return False
    outcomes = [queue.drain_all(timeout=DRAIN_SECONDS) for queue in (EventsWorker, APILogWorker)]
    return not any(unfinished for _, unfinished in outcomes)  # type: ignore[misc]
