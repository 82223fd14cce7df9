"""A long CSV file that appears whole, and in which a spreadsheet finds no formula."""

import codecs
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from evalcore.core.addresses import expand
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.store.files import FORMULA_STARTS, UNFINISHED
from evalcore.store.remote import is_remote

_NUMBER = r"[-+]?[0-9]+(?:\.[0-9]+)?"
_ON_THIS_MACHINE = re.compile(r"^(?:file|local)://(.*)|^sqlite[+\w]*:///([^?]*).*")
_OTHER_FORMATS = (".parquet", ".xlsx", ".xls", ".json", ".jsonl", ".tsv", ".gz", ".zip", ".pkl")


def check_destination(to: Path, table: str, model: Path) -> None:
    table = _ON_THIS_MACHINE.sub(r"\1\2", expand(table)) if "://" in table else table
    for source in (Path(table).expanduser(), *(() if is_remote(model) else (model,))):
        with suppress(OSError):  # `samefile` needs both to exist
            if source.resolve() in to.resolve().parents or to.samefile(source):
                raise InputError(
                    say(
                        "Writing {to} would change {file}. Choose another --to.", to=to, file=source
                    )
                )
    if to.name == "-" or to.suffix.lower() in _OTHER_FORMATS:
        raise InputError(say("Predictions are written as CSV. Give --to a name that ends in .csv."))
    if (to.exists() and not to.is_file()) or not os.access(to.resolve().parent, os.W_OK):
        raise InputError(
            say(
                "{to} cannot be written. Give --to a file in a folder that you can write to.", to=to
            )
        )


@contextmanager
def csv_file(to: Path) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Gives a function that takes the columns of some more rows."""
    to, is_ascii = to.resolve(), True
    with tempfile.TemporaryFile(dir=to.parent) as body:  # it has no name, so a kill leaves nothing

        def write(columns: Mapping[str, Any]) -> None:
            nonlocal is_ascii
            table = pd.DataFrame(columns).apply(_as_text)
            header = not body.tell() and _as_text(pd.Series(list(columns), dtype="str")).tolist()
            # The last digits of a sum depend on how many rows are summed at once.
            text = table.to_csv(
                index=False, header=header, float_format="%.12g", lineterminator="\r\n"
            )
            is_ascii &= text.isascii()
            body.write(text.encode())

        yield write
        draft = to.with_name(f"{UNFINISHED}{secrets.token_hex(8)}")
        try:
            with draft.open("xb") as file:
                file.write(b"" if is_ascii else codecs.BOM_UTF8)
                body.seek(0)
                shutil.copyfileobj(body, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(to)
        finally:
            draft.unlink(missing_ok=True)


def _as_text(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.StringDtype):
        return column
    is_formula = column.str.lstrip().str.startswith(FORMULA_STARTS) & ~column.str.fullmatch(_NUMBER)
    return column.mask(is_formula, "'" + column)
