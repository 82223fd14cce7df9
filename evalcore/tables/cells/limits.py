"""The sizes past which a table is refused."""

from evalcore.core.errors import InputError
from evalcore.core.messages import say

MAX_BYTES = 2 * 1024**3  # also after unpacking
MAX_LINE = 16 * 1024**2  # characters
MAX_COLUMNS = 50_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_CLASSES = 500
MAX_SEGMENT_LEVELS = 100


def check_bytes(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            say(
                "{name} holds more than the limit of {limit:g} GiB. Evaluate on a sample of its "
                "rows.",
                name=name,
                limit=MAX_BYTES / 1024**3,
            )
        )


def check_shape(rows: int, columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            say(
                "{name} has {columns:,} columns, and the limit is {limit:,}. Check that each row "
                "is one case, or keep fewer columns.",
                name=name,
                columns=columns,
                limit=MAX_COLUMNS,
            )
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            say(
                "{name} has more than the limit of {limit:,} cells. Evaluate on a sample of its "
                "rows.",
                name=name,
                limit=MAX_CELLS,
            )
        )
