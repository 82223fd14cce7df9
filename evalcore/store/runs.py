"""Run folders: where they go, and how they are written, read and listed."""

from __future__ import annotations

import json
import logging
import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

import yaml
from pydantic import ValidationError

from evalcore.core.arrays import digest
from evalcore.core.errors import FoldwiseError, InputError
from evalcore.core.messages import Message, say
from evalcore.formats.base import Stored
from evalcore.formats.details import Details
from evalcore.formats.older.runs import upgraded_details, upgraded_result
from evalcore.formats.result import FORMAT, Result
from evalcore.spec.recording import STORED_SPEC
from evalcore.store.files import csv_text
from evalcore.store.remote import (
    ReadError,
    entries,
    exists,
    for_each,
    is_remote,
    place,
    reaching,
    read_file,
)
from evalcore.store.staging import RESULT_FILE

if TYPE_CHECKING:
    import pandas as pd

SERVED_AT = ".served-at"  # in the reports folder; holds the address that serves it
KEYS_FILE = "keys.parquet"
INDEX_FILE = "index.parquet"
COMPARE_PAGE = "compare.html"
_BATCHES = "batches"
RUN_ID = re.compile(r"\d{8}-\d{6}-\d{6}[0-9a-f]{4}")
# "~" marks a name that was changed, so it may not pass through unchanged.
_UNSAFE = re.compile(r'[<>:"/\\|?*#%~\x00-\x1f\x7f-\x9f\ud800-\udfff]|^[.\s]+|[.\s]+$')
_RESERVED = re.compile(
    rf"(index|compare)\.html|{_BATCHES}|(con|prn|aux|nul|com\d|lpt\d)(\..*)?|", re.I
)
_NAME_BYTES = 120
_SCORE_COLUMNS = ("value", "low", "high", "train", "reason")

Document = TypeVar("Document", bound=Stored)
Unread = dict[Path, FoldwiseError]  # each with why: a ReadError, or else damage or a newer format


class MissingError(InputError):
    """The store answered, and the file is not there."""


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
        with suppress(ReadError), reaching(folder):  # its path is then shown, which is true too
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
        STORED_SPEC: spec_text,
        "metrics.csv": csv_text(("model", "metric", *_SCORE_COLUMNS), scores),
    }
    for file, text in texts.items():
        (draft / file).write_bytes(text.encode())
    for file, table in (("predictions.parquet", predictions), (KEYS_FILE, keys)):
        with (draft / file).open("wb") as parquet:
            table.to_parquet(parquet, index=False)


def open_run(folder: Path) -> tuple[Result, Details]:
    result = open_result(folder)
    return result, upgraded_details(read_document(folder / "details.json", Details), result)


def stored_spec(run: Result) -> dict[str, Any]:
    content = read_file(file := place(run.file(STORED_SPEC)))
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        # foldwise wrote it, and quoted all that versions of YAML read differently.
        if isinstance(keys := yaml.safe_load(content or b""), dict):
            return keys
    raise InputError(
        say("{file} is missing or damaged. Restore it, or delete the run's folder.", file=file)
    )


def list_runs(out: Path, name: str | None = None) -> list[Result]:
    """A damaged run is left out with a warning; a failed read is an error."""
    runs, unread = read_runs(out, name)
    raise_failed_read(unread)
    warn_of(unread)
    return runs


def runs_in(folder: Path) -> list[Result]:
    """Of the name whose folder this is, whatever it was called in the spec. Oldest first."""
    found = [own for own in entries(folder) if RUN_ID.fullmatch(own.name)]
    return for_each(open_result, [own for own in found if exists(own / RESULT_FILE)])


def survey(out: Path, name: str | None = None) -> tuple[list[Result], list[Path]]:
    """For a page, which names the folders that it could not read."""
    runs, unread = read_runs(out, name)
    warn_of(unread)
    return runs, list(unread)


def read_runs(out: Path, name: str | None) -> tuple[list[Result], Unread]:
    """Oldest first."""
    results, unread = [], Unread()

    def look(folder: Path) -> None:
        is_ours = bool(RUN_ID.fullmatch(folder.name))
        try:
            with reaching(folder):
                # A link, such as "latest", leads to a run that is counted already.
                if is_ours or is_remote(folder) or not folder.is_symlink():
                    results.append(open_result(folder))
        except MissingError as error:
            # A run may be half uploaded, or just pruned.
            if is_ours and not is_remote(folder) and exists(folder):
                unread[folder] = error
        except ReadError as error:
            if is_ours or name is not None:  # where it may be a run that was renamed
                unread[folder] = error
        except InputError as error:
            if is_ours:  # other folders are not ours to judge
                unread[folder] = error

    for_each(look, [e for e in stored_entries(out, name) if e.suffix not in (".html", ".json")])
    # Where the disk ignores case, two names can share a folder.
    named = [result for result in results if name in (None, result.name)]
    in_order = {folder: unread[folder] for folder in sorted(unread, key=str)}
    return sorted(named, key=lambda result: result.run_id), in_order


def raise_failed_read(unread: Unread) -> None:
    for error in unread.values():
        if isinstance(error, ReadError):
            raise error


def warn_of(unread: Unread) -> None:
    for error in unread.values():
        _warn_once(str(error))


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
    pages = _BATCHES, "index.html", COMPARE_PAGE
    folders = [entry for entry in entries(out) if entry.name not in pages]
    closed = [folder for folder in folders if not (is_remote(folder) or os.access(folder, os.R_OK))]
    for folder in closed:
        if folder.name != "lost+found":  # which every volume has
            _warn_once(f"{folder} cannot be read. Check its permissions.")
    return [folder for folder in folders if folder not in closed]


def open_result(folder: Path) -> Result:
    result = read_document(folder / RESULT_FILE, Result, upgraded_result)
    return result.model_copy(update={"run_dir": str(folder.absolute())})


def read_document(
    path: Path, document: type[Document], upgrade: Callable[[Any], Any] | None = None
) -> Document:
    if (raw := read_file(path)) is None:
        raise MissingError(
            say(
                "{folder} has no {file}. A run's folder looks like reports/NAME/RUN_ID.",
                folder=path.parent,
                file=path.name,
            )
        )
    try:
        content = json.loads(raw)
        written = content.get("format") if isinstance(content, dict) else None
        if not (isinstance(written, int) and written > FORMAT):
            return document.model_validate(upgrade(content) if upgrade else content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            say(
                "{file} is damaged ({fault}). Restore it, or delete the run's folder.",
                file=path,
                fault=_fault(error),
            )
        ) from error
    raise InputError(
        say(
            "{folder} is in format {written}, and this foldwise reads up to {known}. "
            "Upgrade foldwise to open it.",
            folder=path.parent,
            written=written,
            known=FORMAT,
        )
    )


def _fault(error: Exception) -> Message:
    if not isinstance(error, ValidationError):
        return say("it is not JSON")
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"])) or say("top level")
    return say("{key}: {fault}", key=key, fault=first["msg"])


@cache
def _warn_once(reason: str) -> None:
    logging.getLogger(__name__).warning("A stored run was left out. %s", reason)
