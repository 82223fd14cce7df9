"""The Prefect server that flows run on, what they show there, and `foldwise serve`."""

import os
import signal
from collections.abc import Callable
from typing import Any

from evalcore.core.errors import FoldwiseError

SERVE_PID = "FOLDWISE_SERVE_PID"  # a run that `serve` started ends with it


class ServerLostError(FoldwiseError):
    """The command must then exit at once: Prefect's threads would go on calling for minutes."""


def on_hang_up(stop: Callable[[int, Any], object]) -> None:
    """A closed terminal is a clean stop, unless `nohup` has said to go on."""

    def hung_up(number: int, frame: Any) -> None:
        for stream in terminals:  # writing to it would now fail, and cut the stop short
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        stop(number, frame)

    terminals = [stream for stream in (1, 2) if os.isatty(stream)]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, hung_up)
