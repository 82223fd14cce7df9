"""Run folders: where they go, and how they are written, read, listed and pruned."""

from __future__ import annotations

import json
import logging
import re
import secrets
from collections import defaultdict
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
from evalcore.store.files import csv_text, locked
from evalcore.store.staging import clear_abandoned, remove

if TYPE_CHECKING:
    import pandas as pd

SERVED_AT = ".served-at"  # in the reports folder; holds the address that serves it
KEYS_FILE = "keys.parquet"
_BATCHES = "batches"
_RUN_ID = re.compile(r"\d{8}-\d{6}-\d{6}[0-9a-f]{4}")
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


def batch_folder(out: Path, batch_id: str) -> Path:
    return out / _BATCHES / batch_id


def web_address(page: Path, out: Path) -> str | None:
    """For the Prefect UI, which cannot open files."""
    if not (out / SERVED_AT).is_file():
        return None
    base = (out / SERVED_AT).read_text("utf-8").strip().rstrip("/")
    return f"{base}/{quote(page.resolve().relative_to(out.resolve()).as_posix())}"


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
        "result.json": result.model_dump_json(indent=2) + "\n",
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
    return _open_result(folder), _read(folder / "details.json", Details)


def list_runs(out: Path, name: str | None = None) -> list[Result]:
    return survey(out, name)[0]


def survey(out: Path, name: str | None = None) -> tuple[list[Result], list[Path]]:
    """The runs, oldest first; and the folders of those that are damaged or of a newer format."""
    results, unreadable = [], []
    for folder in sorted(f for parent in _name_folders(out, name) for f in parent.glob("[!.]*/")):
        try:
            results.append(_open_result(folder))
        except InputError as error:
            # Other folders are not ours to judge, and a run may have been pruned a moment ago.
            if _RUN_ID.fullmatch(folder.name) and folder.exists():
                unreadable.append(folder)
                _warn_once(str(error))
    # Where the disk ignores case, two names can share a folder.
    named = [result for result in results if name in (None, result.name)]
    return sorted(named, key=lambda result: result.run_id), unreadable


def prune(out: Path, name: str | None, keep: int) -> list[Result]:
    """Delete all but the newest `keep` runs of each name, and return those deleted.

    Unless `keep` is 0, the last run that passed its gates stays too: `max_drop` compares with it.
    """
    if keep < 0:
        raise InputError(f"Cannot keep {keep} runs. Give 0 or more.")
    if not out.is_dir():
        return []
    with locked(out):
        by_name = defaultdict(list)
        for run in list_runs(out, name):
            by_name[run.name].append(run)
        doomed = []
        for runs in by_name.values():
            passed = [run for run in runs if run.gates_passed]
            kept = {run.run_dir for run in runs[-keep:] + passed[-1:]} if keep else set()
            doomed += [run for run in runs if run.run_dir not in kept]
        for run in doomed:
            remove(Path(str(run.run_dir)))
        for parent in _name_folders(out, name):
            clear_abandoned(parent)
    return doomed


def _folder_name(name: str) -> str:
    """The name itself where that is safe. Different names never give the same folder."""
    safe = _UNSAFE.sub("_", name).encode()[:_NAME_BYTES].decode(errors="ignore")
    if safe == name and not _RESERVED.fullmatch(name):
        return name
    return f"{safe.replace('.', '_')}~{digest(name)[:8]}"


def _name_folders(out: Path, name: str | None) -> list[Path]:
    if name is not None:
        return [out / _folder_name(name)]
    return [folder for folder in out.glob("[!.]*/") if folder.name != _BATCHES]


def _open_result(folder: Path) -> Result:
    result = _read(folder / "result.json", Result)
    return result.model_copy(update={"run_dir": str(folder.absolute())})


def _read(path: Path, document: type[Document]) -> Document:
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
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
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
