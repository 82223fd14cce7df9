"""Processes that must not outlive another, even one that is killed outright."""

import os
import subprocess
import threading
import time
from contextlib import suppress

import psutil


def exit_with(ancestor: int) -> None:
    """It need not be the parent: a launcher may stand in between."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(ancestor)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def kill_descendants(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                member.kill()


class Group:
    """A process group, for a worker and all that its models start.

    Its leader is a shell that kills the group when its input closes, as it does if we are killed.
    """

    def __init__(self) -> None:
        self._leader = None
        if os.name == "posix":
            command = ["/bin/sh", "-c", "read _; kill -KILL 0"]
            self._leader = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
        self.id = self._leader.pid if self._leader else None

    def kill(self) -> None:
        if self._leader and self._leader.returncode is None:
            self._leader.communicate(b"\n")
