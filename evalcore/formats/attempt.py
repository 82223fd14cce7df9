"""`RUN_ID.failed.json`: a run that gave no report, and why."""

from typing import Literal

from evalcore.core.messages import Message
from evalcore.formats.base import Document
from evalcore.formats.result import FORMAT
from evalcore.locale.languages import Language


class Attempt(Document):
    format: int = FORMAT
    name: str
    run_id: str
    created: str  # ISO 8601, with the offset
    outcome: Literal["refused", "failed", "crashed"]
    error: Message
    language: Language = "en"
    trial: bool = False
