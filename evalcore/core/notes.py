"""What the user is told about a table and a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from evalcore.core.checkout import Checkout
from evalcore.core.messages import Message

Severity = Literal["serious", "warning", "info"]
Setting = Mapping[str, Any]  # some keys of a spec


@dataclass(frozen=True)
class Finding:
    """Something that may be fooling the user. The message is the evidence."""

    code: str
    severity: Severity
    columns: tuple[str, ...]
    message: Message
    remedy: Message
    models: tuple[str, ...] = ()  # those whose scores it is about, where it is not about all


@dataclass(frozen=True)
class Repair:
    """Something that the reader changed or left out, and how many rows or cells it touched."""

    code: str
    column: str | None
    count: int
    message: Message


@dataclass(frozen=True)
class Unsettled:
    """What only the user can know: whether `key` should name these columns."""

    key: Literal["group", "time", "drop"]
    columns: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ReadingNotes:
    """Where a table came from, and what was decided, changed and doubted before any fit."""

    source: str = ""  # safe to show: holds no password
    checkout: Checkout = field(default_factory=Checkout)  # as the run began: it may move meanwhile
    cells_fingerprint: str | None = None  # of the table, whatever the spec makes of it
    offered: tuple[str, ...] = ()  # the columns that may be features, useless ones included
    taken: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by each fitted model
    dropped: Mapping[str, Message] = field(default_factory=dict)  # column -> reason
    decisions: tuple[Message, ...] = ()  # what was inferred, and how to override it
    repairs: tuple[Repair, ...] = ()
    findings: tuple[Finding, ...] = ()
    positive_was_named: bool = False
    scores_chose_positive: bool = False  # as no label or option said which class they are for
    unsettled: tuple[Unsettled, ...] = ()
    alternatives: tuple[Setting, ...] = ()  # under which the models are scored too
