"""Starting and stopping foldwise's own Prefect server. Imports no Prefect, so as to start early."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import say

LOOPBACK = "127.0.0.1"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_ALWAYS = NO_TELEMETRY | {
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",  # process.py does it, under a lock
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "10000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    # Kept in memory, the slot of a run that a crash cut off could never be freed.
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": (
        "prefect.server.concurrency.lease_storage.filesystem"
    ),
}
FOR_SERVING = {"PREFECT_SERVER_UI_API_URL": "/api"}
# Nobody watches a one-off server, so it writes task runs in few batches and does nothing else.
FOR_ONE_RUN = {
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_EVENTS_STREAM_OUT_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "30",
    # It calls nobody, so it need not load the certificates of those whom it would trust.
    "SSL_CERT_FILE": "",
    "SSL_CERT_DIR": os.devnull,
} | {
    f"PREFECT_SERVER_SERVICES_{service}_ENABLED": "false"
    for service in (
        *("CANCELLATION_CLEANUP", "CLEANUP_RECONCILER", "DB_VACUUM", "EVENT_PERSISTER", "FOREMAN"),
        *("LATE_RUNS", "PAUSE_EXPIRATIONS", "REPOSSESSOR", "SCHEDULER", "TRIGGERS"),
    )
}


def server_home() -> Path:
    """A workspace has a Prefect database of its own; other folders share one."""
    if Path("prefect.yaml").is_file():
        return Path(".foldwise").absolute()
    return Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser().absolute() / "foldwise"


def make_home(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / ".gitignore").write_text("*\n", "utf-8")


class EmbeddedServer:
    """Starts in the background; `port()` waits for it."""

    def __init__(
        self,
        home: Path,
        password: str,
        settings: Mapping[str, str],
        log: IO[bytes],
        listen: tuple[str, int] = (LOOPBACK, 0),
    ) -> None:
        self.home, self.password, self._log = home, password, log
        self._listening = self._stopping = False
        self._log_start = log.tell()
        # The user's own Prefect settings must not lead this server to their database.
        inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("PREFECT_")}
        own = {
            "PREFECT_HOME": str(home),
            "PREFECT_SERVER_API_AUTH_STRING": password,
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "foldwise.flows.server.process", home, *map(str, listen)],
            env={**inherited, **_ALWAYS, **settings, **own},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,  # it outlasts a Ctrl-C, to record the interrupted run
        )

    def port(self) -> int:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            self._listening = True
            return int(line)
        self._log.seek(self._log_start)
        lines = self._log.read().decode(errors="replace").splitlines()
        cause = next((line for line in reversed(lines) if "Error" in line), "no message")
        raise FoldwiseError(
            say(
                "The Prefect server did not start: {cause}. Its files are in {folder}, and "
                "can be deleted without losing a report.",
                cause=cause[:300],
                folder=self.home,
            )
        )

    def died(self) -> bool:
        """Waits for it to end, and tells whether it did so by itself."""
        self._process.wait()
        return not self._stopping

    def stop(self) -> None:
        self._stopping = True
        if self._process.returncode is None:
            if not self._listening:
                self._process.kill()
            self._process.communicate()
