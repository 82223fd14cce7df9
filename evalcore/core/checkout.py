"""Where in git a run was started, and whether that makes it a trial."""

from dataclasses import dataclass

from evalcore.core.messages import Message


@dataclass(frozen=True)
class Checkout:
    commit: str | None = None
    branch: str | None = None
    edited: bool | None = None  # whether tracked files differ from the commit
    trial: bool = False
    reason: Message | None = None  # why it is a trial, or why that could not be told
