"""Run folders: where they go, and how they are written, read and listed."""

from __future__ import annotations

import json
import logging
import os
import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from evalcore.documents.details import Details
from evalcore.documents.result import FORMAT, Result, Stored
from evalcore.errors import InputError
from evalcore.records import digest
from evalcore.store.files import csv_text
from evalcore.store.remote import entries, for_each, is_remote, reaching
from evalcore.store.staging import RESULT_FILE

if TYPE_CHECKING:
    import pandas as pd

SERVED_AT = ".served-at"  # in the reports folder; holds the address that serves it
KEYS_FILE = "keys.parquet"
_BATCHES = "batches"
RUN_ID = re.compile(r"\d{8}-\d{6}-\d{6}[0-9a-f]{4}")
# "~" marks a name that was changed, so it may not pass through unchanged.
_UNSAFE = re.compile(r'[<>:"/\\|?*#%~\x00-\x1f\x7f-\x9f\ud800-\udfff]|^[.\s]+|[.\s]+$')
_RESERVED = re.compile(rf"index\.html|{_BATCHES}|(con|prn|aux|nul|com\d|lpt\d)(\..*)?|", re.I)
_NAME_BYTES = 120
_SCORE_COLUMNS = ("value", "low", "high", "train", "reason")

Document = TypeVar("Document", bound=Stored)


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}{secrets.token_hex(2)}"


def run_folder(out: Path, name: str, run_id: str) -> Path:
    return out / _folder_name(name) / run_id


def history_page(out: Path, name: str) -> Path:
    return run_folder(out, name, "history.html")


def batch_folder(out: Path, batch_id: str) -> Path:
    return out / _BATCHES / batch_id


def batch_folders(out: Path) -> list[Path]:
    return [folder for folder in entries(out / _BATCHES) if RUN_ID.fullmatch(folder.name)]


def link(target: Path, start: Path) -> str:
    """The address of a file as seen from a folder, so that reports can be moved or served."""
    ends = (str(path if is_remote(path) else path.resolve()) for path in (target, start))
    return quote(os.fsencode(Path(os.path.relpath(*ends)).as_posix()))


def web_address(page: Path) -> str | None:
    """For the Prefect UI, which cannot open files. Any folder around the page may be served."""
    for folder in page.parents[2:]:
        with reaching(folder), suppress(OSError):
            base = (folder / SERVED_AT).read_text("utf-8").strip().rstrip("/")
            return f"{base}/{link(page, folder)}"
    return None


def write_run(
    draft: Path,
    result: Result,
    details: Details,
    spec_text: str,
    predictions: pd.DataFrame,
    keys: pd.DataFrame,
) -> None:
    scores = [
        (name, metric, *(getattr(score, column) for column in _SCORE_COLUMNS))
        for name, model in result.models.items()
        for metric, score in model.metrics.items()
    ]
    texts = {
        RESULT_FILE: result.model_dump_json(indent=2) + "\n",
        "details.json": details.model_dump_json(),
        "spec.yaml": spec_text,
        "metrics.csv": csv_text(("model", "metric", *_SCORE_COLUMNS), scores),
    }
    for file, text in texts.items():
        (draft / file).write_bytes(text.encode())
    for file, table in (("predictions.parquet", predictions), (KEYS_FILE, keys)):
        with (draft / file).open("wb") as parquet:
            table.to_parquet(parquet, index=False)


def open_run(folder: Path) -> tuple[Result, Details]:
    return _open_result(folder), read_document(folder / "details.json", Details)


def list_runs(out: Path, name: str | None = None) -> list[Result]:
    return survey(out, name)[0]


def survey(out: Path, name: str | None = None) -> tuple[list[Result], list[Path]]:
    """The runs, oldest first; and the folders of those that are damaged or of a newer format."""
    results, unreadable = [], []

    def look(folder: Path) -> None:
        if not (RUN_ID.fullmatch(folder.name) or is_remote(folder)) and folder.is_symlink():
            return  # such as "latest", which leads to a run that is counted already
        try:
            results.append(_open_result(folder))
        except InputError as error:
            # Other folders are not ours to judge. A run may be half uploaded, or just pruned.
            there = folder / RESULT_FILE if is_remote(folder) else folder
            if RUN_ID.fullmatch(folder.name) and there.exists():
                unreadable.append(folder)
                _warn_once(str(error))

    with reaching(out):
        for_each(look, [e for e in stored_entries(out, name) if e.suffix not in (".html", ".json")])
    # Where the disk ignores case, two names can share a folder.
    named = [result for result in results if name in (None, result.name)]
    return sorted(named, key=lambda result: result.run_id), sorted(unreadable, key=str)


def stored_entries(out: Path, name: str | None = None) -> list[Path]:
    return [entry for found in for_each(entries, name_folders(out, name)) for entry in found]


def _folder_name(name: str) -> str:
    """The name itself where that is safe. Different names never give the same folder."""
    safe = _UNSAFE.sub("_", name).encode()[:_NAME_BYTES].decode(errors="ignore")
    if safe == name and not _RESERVED.fullmatch(name):
        return name
    return f"{safe.replace('.', '_')}~{digest(name)[:8]}"


def name_folders(out: Path, name: str | None) -> list[Path]:
    if name is not None:
        return [out / _folder_name(name)]
    folders = [entry for entry in entries(out) if entry.name not in (_BATCHES, "index.html")]
    # A volume's lost+found is closed to us.
    return [folder for folder in folders if is_remote(folder) or os.access(folder, os.R_OK)]


def _open_result(folder: Path) -> Result:
    result = read_document(folder / RESULT_FILE, Result)
    return result.model_copy(update={"run_dir": str(folder.absolute())})


def read_document(path: Path, document: type[Document]) -> Document:
    try:
        content = json.loads(path.read_bytes())
        written = content.get("format") if isinstance(content, dict) else None
        if not (isinstance(written, int) and written > FORMAT):
            return document.model_validate(content)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(
            f"{path.parent} has no {path.name}. A run's folder looks like reports/NAME/RUN_ID."
        ) from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged ({_fault(error)}). Restore it, or delete the run's folder."
        ) from error
    raise InputError(
        f"{path.parent} is in format {written}, and this foldwise reads up to {FORMAT}. "
        "Upgrade foldwise to open it."
    )


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return "it is not JSON"
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'top level'}: {first['msg']}"


@cache
def _warn_once(reason: str) -> None:
    logging.getLogger(__name__).warning("A stored run was left out. %s", reason)
