"""Folders whose Parquet files are not the table: a log says which of them still count."""

from pathlib import Path

from evalcore.core.errors import InputError
from evalcore.core.messages import say

_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def check_is_plain(folder: Path, name: str) -> None:
    """A partition lies under the log's folder, and Iceberg keeps all files under `data`."""
    root = folder.resolve()
    while "=" in root.name:
        root = root.parent
    above = [root, root.parent] if root.name == "data" else [root]
    for log, kind in _LOGS.items():
        if any(folder.rglob(log)) or any(any(place.glob(log)) for place in above):
            raise InputError(
                say(
                    "{name} holds {kind} data, whose files include rows that were since deleted or "
                    "replaced. Export the table as Parquet, or read it with a library for {kind} "
                    "and give the frame to evalcore.evaluate.",
                    name=name,
                    kind=kind,
                )
            )
