"""The sizes past which a table is refused."""

from evalcore.core.errors import InputError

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
            f"{name} holds more than the limit of {MAX_BYTES / 1024**3:g} GiB. "
            "Evaluate on a sample of its rows."
        )


def check_shape(rows: int, columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Check that each row is one case, or keep fewer columns."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has more than the limit of {MAX_CELLS:,} cells. "
            "Evaluate on a sample of its rows."
        )
