"""A process that must not outlive its parent, even one that is killed outright."""

import os
import threading
import time

import psutil


def exit_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent if os.name == "posix" else psutil.pid_exists(parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
