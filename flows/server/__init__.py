"""The Prefect server that flows run on, what they show there, and `foldwise serve`."""

from evalcore.errors import FoldwiseError

SERVE_PID = "FOLDWISE_SERVE_PID"  # a run that `serve` started ends with it


class ServerLostError(FoldwiseError):
    """The command must then exit at once: Prefect's threads would go on calling for minutes."""
