"""`foldwise serve`: a Prefect server with its UI, a runner of the deployments, and the reports."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING

from filelock import FileLock, Timeout

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.core.messages import say
from evalcore.store.files import check_writable, write_atomically
from evalcore.store.runs import SERVED_AT
from foldwise.flows.server import SERVE_PID, on_hang_up
from foldwise.flows.server.connection import (
    PASSWORD,
    SERVING_LOCK,
    SERVING_URL,
    Address,
    configured_url,
    connected,
    new_password,
)
from foldwise.flows.server.embedded import (
    FOR_SERVING,
    LOOPBACK,
    NO_TELEMETRY,
    EmbeddedServer,
    make_home,
    server_home,
)
from foldwise.flows.server.reports import serving_reports

if TYPE_CHECKING:
    from prefect.deployments.runner import RunnerDeployment
    from prefect.runner import Runner

POLL_SECONDS = 2
LOG_BYTES = 1_000_000


@dataclass(frozen=True)
class Serving:
    ui: str
    reports: str
    password: str
    own_server: bool
    deployments: dict[str, list[str]]  # the schedules of each, in words


def serve_workspace(
    out: Path,
    host: str,
    port: int,
    reports_port: int,
    ready: Callable[[Serving], None],
    lost: Callable[[FoldwiseError], None],
) -> None:
    """Runs until Ctrl-C. `lost` is called from a thread, and must end the process."""
    if not Path("prefect.yaml").is_file():
        raise InputError(
            say(
                "There is no prefect.yaml in {folder}. Run `foldwise init` to make a workspace.",
                folder=Path.cwd(),
            )
        )
    home, everywhere = server_home(), host == "0.0.0.0"
    shown = socket.gethostname() if everywhere else host
    make_home(home)
    os.environ.update(NO_TELEMETRY)
    # A schedule that was taken out of prefect.yaml must stop firing.
    os.environ["PREFECT_DEPLOYMENTS_CLEAR_SCHEDULES_ON_EMPTY"] = "true"
    with ExitStack() as stack:
        _be_the_only_one(stack, home)
        password = _stored_password(home / PASSWORD)
        listener = stack.enter_context(_listen_for_reports(host, reports_port, home))
        server = None
        if not configured_url():
            _listen(host, port, "--port").close()
            log = stack.enter_context(_open_log(home / "server.log"))
            server = EmbeddedServer(home, password, FOR_SERVING, log, (host, port))
            stack.callback(server.stop)

        from prefect import get_client
        from prefect.settings import get_current_settings

        from foldwise.flows.server.deployments import describe_schedules, read_deployments, tidy_up
        from foldwise.flows.server.upkeep import keeping_watch

        deployments = read_deployments(out)
        check_writable(out)
        address, ui = None, str(get_current_settings().ui_url)
        if server:
            port = server.port()
            address = Address(f"http://{LOOPBACK if everywhere else host}:{port}/api", password)
            ui = f"http://{shown}:{port}"
            write_atomically(home / SERVING_URL, address.url)
            stack.callback((home / SERVING_URL).unlink, missing_ok=True)
        stack.enter_context(connected(address, patient=server is None))
        stack.enter_context(keeping_watch(server, out, lost))
        if server:
            tidy_up(get_client(sync_client=True), deployments)

        reports = f"http://{shown}:{listener.getsockname()[1]}"
        write_atomically(out / SERVED_AT, reports)
        stack.enter_context(serving_reports(out, password, listener))
        runner = _runner_of(deployments)
        schedules = {each.full_name: describe_schedules(each) for each in deployments}
        ready(Serving(ui, reports, password, server is not None, schedules))
        asyncio.run(runner.start())


def _be_the_only_one(stack: ExitStack, home: Path) -> None:
    try:
        stack.enter_context(FileLock(home / SERVING_LOCK, timeout=1))
    except Timeout:
        raise InputError(say("`foldwise serve` is already running in this workspace.")) from None
    (home / SERVING_URL).unlink(missing_ok=True)


def _runner_of(deployments: Sequence["RunnerDeployment"]) -> "Runner":
    """Its runs end with this process, and Ctrl-C stops it."""
    from prefect.runner import Runner

    runner = Runner(name="foldwise", query_seconds=POLL_SECONDS)
    for deployment in deployments:
        runner.add_deployment(deployment)
    os.environ[SERVE_PID] = str(os.getpid())
    signal.signal(signal.SIGINT, runner.handle_sigterm)
    on_hang_up(runner.handle_sigterm)
    return runner


def _open_log(file: Path) -> IO[bytes]:
    """It is added to, as its end may say why the last server died."""
    if file.exists() and file.stat().st_size > LOG_BYTES:
        file.replace(f"{file}.1")
    log = file.open("a+b", buffering=0)
    log.write(f"Started at {datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z}\n".encode())
    return log


def _stored_password(file: Path) -> str:
    if not file.exists():
        file.touch(mode=0o600)
        file.write_text(new_password(), "utf-8")
    password = file.read_text("utf-8").strip()
    user, _, secret = password.partition(":")
    if not (user and secret and password.isascii()):
        raise InputError(
            say("{file} must hold user:password, in ASCII. Delete it to get a new one.", file=file)
        )
    return password


def _listen_for_reports(host: str, port: int, home: Path) -> socket.socket:
    """Any free port means the last one, while that is free: earlier runs link to it."""
    last = home / "reports.port"
    with suppress(OSError, ValueError):
        if not port:
            return socket.create_server((host, int(last.read_text("utf-8"))))
    listener = _listen(host, port, "--reports-port")
    last.write_text(str(listener.getsockname()[1]), "utf-8")
    return listener


def _listen(host: str, port: int, flag: str) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else say("no such host")
        raise FoldwiseError(
            say(
                "Cannot listen on {host}:{port}: {cause}. Choose another {flag} or --host.",
                host=host,
                port=port,
                cause=cause,
                flag=flag,
            )
        ) from None
