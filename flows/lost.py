"""The one error after which the command must exit without Python's usual clean-up."""

from evalcore.errors import FoldwiseError


class ServerLostError(FoldwiseError):
    """Prefect's background threads would go on calling the server for minutes."""
