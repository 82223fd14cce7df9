"""Which Prefect server a command talks to: the configured one, a running `serve`, or its own."""

import gc
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

from filelock import FileLock, Timeout

from evalcore.core.addresses import hide_password, safe_cause
from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import say
from foldwise.flows.server import ServerLostError
from foldwise.flows.server.embedded import (
    FOR_ONE_RUN,
    LOOPBACK,
    NO_TELEMETRY,
    EmbeddedServer,
    make_home,
    server_home,
)

if TYPE_CHECKING:
    from prefect import Flow

P = ParamSpec("P")
SERVING_LOCK, SERVING_URL, PASSWORD = "serving.lock", "serving.url", "password"


@dataclass(frozen=True)
class Address:
    url: str
    password: str


def quieten_prefect() -> None:
    """Call this before Prefect is imported. A run's log still goes to the server."""
    os.environ.update(NO_TELEMETRY)
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL", "CRITICAL")


def configured_url() -> str | None:
    """The user's own server, from the environment or a profile."""
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


class OneRunServer(ExitStack):
    """Starts our own server at once: only Prefect's slow import can tell that it is not needed."""

    def __init__(self) -> None:
        super().__init__()
        quieten_prefect()
        self._home = server_home()
        self._served = _served_address(self._home)
        self._own: EmbeddedServer | None = None
        if self._served or os.environ.get("PREFECT_API_URL"):
            return
        with suppress(OSError):  # it matters only if no server is configured; see `_address`
            make_home(self._home)
            log = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._own = EmbeddedServer(self._home, new_password(), FOR_ONE_RUN, log)
            self.callback(self._own.stop)

    def run(self, flow: "Flow[P, Any]", /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Call the flow, whose outcome reaches the command as an event."""
        import prefect.flow_engine  # the call would import these; now, the server is still starting
        import prefect.task_engine  # noqa: F401
        from prefect.context import SyncClientContext

        from foldwise.flows.server.cancelling import CancelWatch
        from foldwise.flows.server.owners import end_dead_runs
        from foldwise.flows.server.recording import FailedOutcome

        gc.freeze()  # or each full collection walks all that Prefect has imported
        with (
            connected(address := self._address()),
            CancelWatch(flow),
            suppress(FailedOutcome),
            SyncClientContext.get_or_create() as shared,  # each client would load all certificates
        ):
            end_dead_runs(shared.client, own_server=bool(address), runner_idle=not self._served)
            flow(*args, **kwargs)

    def _address(self) -> Address | None:
        """Waits for the server. None stands for the configured one."""
        if configured_url():
            if self._own:
                self._own.stop()
            return None
        if self._own:
            return Address(f"http://{LOOPBACK}:{self._own.port()}/api", self._own.password)
        if self._served:
            return self._served
        raise FoldwiseError(
            say(
                "Prefect's run history cannot be written to {folder}. Set PREFECT_HOME to a "
                "folder that you can write to, or pass --no-prefect.",
                folder=self._home,
            )
        )


def new_password() -> str:
    """In the user:password form that Prefect's login page asks for."""
    return f"foldwise:{secrets.token_hex(12)}"


def _served_address(home: Path) -> Address | None:
    if not (home / SERVING_URL).exists():
        return None
    try:
        with FileLock(home / SERVING_LOCK, blocking=False):
            (home / SERVING_URL).unlink(missing_ok=True)  # left by a `serve` that was killed
            return None
    except Timeout:
        url, password = ((home / name).read_text("utf-8") for name in (SERVING_URL, PASSWORD))
        return Address(url, password.strip())


@contextmanager
def connected(address: Address | None, patient: bool = False) -> Iterator[None]:
    """Point Prefect at the server, and see that all it has queued gets there."""
    import httpx
    from prefect import settings

    from foldwise.flows.server.delivery import drained

    current = settings.get_current_settings()
    updates: dict[Any, object] = {}
    if not patient and "max_retries" not in current.client.model_fields_set:
        updates[settings.PREFECT_CLIENT_MAX_RETRIES] = 2  # the default waits a minute a call
    if address:
        updates[settings.PREFECT_API_URL] = address.url
        updates[settings.PREFECT_API_AUTH_STRING] = address.password
        # A proxy from the environment must never be given this server's password.
        bypass = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        os.environ["no_proxy"] = ",".join(filter(None, [bypass, httpx.URL(address.url).host]))
    url = hide_password(address.url if address else str(current.api.url))
    lost = ServerLostError(
        say(
            "The Prefect server at {url} went away, so its record of the run is "
            "incomplete. Finished folds and reports are kept: the same command carries on "
            "from them.",
            url=url,
        )
    )
    with settings.temporary_settings(updates):
        _greet(url)
        try:
            yield
        except httpx.TransportError as error:
            raise lost from error
        except httpx.HTTPStatusError as error:
            raise ServerLostError(
                say(
                    "The Prefect server at {url} answered {status} to {path}. Its log may say "
                    "why. Finished folds are kept.",
                    url=url,
                    status=error.response.status_code,
                    path=error.request.url.path,
                )
            ) from error
        except BaseException:
            if not drained():
                raise lost from None
            raise
        if not drained():
            raise lost


def _greet(url: str) -> None:
    import httpx
    from prefect.client.orchestration import get_client

    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else None
        if status in (401, 403):
            raise FoldwiseError(
                say(
                    "The Prefect server at {url} refused the password. Set "
                    "PREFECT_API_AUTH_STRING (or PREFECT_API_KEY, for Prefect Cloud).",
                    url=url,
                )
            ) from None
        cause = status or safe_cause(error, url)
        raise FoldwiseError(
            say(
                "The Prefect server at {url} cannot be reached ({cause}). Start it, or unset "
                "PREFECT_API_URL in your environment and Prefect profile so that foldwise "
                "starts its own.",
                url=url,
                cause=cause,
            )
        ) from None
