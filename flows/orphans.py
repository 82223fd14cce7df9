"""A run that `foldwise serve` started ends with it, even when serve is killed outright."""

import os
import time
from threading import Thread

SERVE_PID = "FOLDWISE_SERVE_PID"


def end_with_serve() -> None:
    def watch(pid: int) -> None:
        while os.getppid() == pid:
            time.sleep(0.5)
        os._exit(1)

    if pid := os.environ.pop(SERVE_PID, None):
        Thread(target=watch, args=(int(pid),), daemon=True).start()
