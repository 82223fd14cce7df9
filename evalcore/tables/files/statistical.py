"""Stata, SPSS and SAS files."""

import re
from pathlib import Path

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.limits import check_bytes, check_shape
from evalcore.tables.cells.table import Table, from_frame

_STARTS = {
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sav": rb"\$FL[23]@",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}


def statistical_format(start: bytes) -> str | None:
    return next((kind for kind, magic in _STARTS.items() if re.match(magic, start)), None)


def read_statistical(path: Path, name: str, kind: str, encoding: str | None) -> Table:
    """A column whose every value has a label is a category of those labels."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    try:
        about = read(path, metadataonly=True, encoding=encoding)[1]
        check_shape(rows := about.number_rows or 0, about.number_columns, name)
        check_bytes(rows * sum(about.variable_storage_width.values()), name)
        frame, about = read(path, encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            say(
                "{name} cannot be read ({cause}). Save or copy it again, or set --encoding.",
                name=name,
                cause=error,
            )
        ) from None
    for column, labels in about.variable_value_labels.items():
        if frame[column].dropna().isin([*labels]).all():
            frame[column] = frame[column].map(labels).astype("category")
    return from_frame(frame, name)
