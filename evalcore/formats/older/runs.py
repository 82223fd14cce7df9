"""What the runs of earlier releases lack. A key that is not made up here has its default."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from evalcore.core.predictions import BASELINE
from evalcore.formats.details import Details
from evalcore.formats.result import DataSummary, Decision, Result

ColumnNamed = Callable[[str, Sequence[str]], str | None]
_OF_A_MODEL = re.compile("predictions of (.+)")


def upgraded_result(keys: Any) -> Any:
    """The content of `result.json`, in place. Damage stays, to be named when it is validated."""
    with suppress(AttributeError, KeyError, TypeError):
        if "decision" not in (verdict := keys["verdict"]):
            verdict["decision"] = _decision(keys)
        if "cited" not in verdict:
            verdict["cited"] = _cited(keys["findings"], verdict["text"])
        for shift in keys.get("drift", []):
            if "model" not in shift and (found := _OF_A_MODEL.fullmatch(shift["column"])):
                shift["model"] = found[1] if found[1] in keys["models"] else None
    return keys


def _cited(findings: list[dict[str, Any]], text: str) -> list[int]:
    """The verdict repeated a message but for its capital and its full stop."""
    return [at for at, finding in enumerate(findings) if finding["message"][1:-1] in text]


def _decision(keys: dict[str, Any]) -> Decision:
    """The first release stored none, and could not tell "not shown" from "useless"."""
    if keys["verdict"]["recommended"] in (None, BASELINE):
        scored = {name for name, model in keys["models"].items() if model["status"] == "ok"}
        return "unproven" if keys["verdict"]["best"] and scored - {BASELINE} else "no_score"
    doubted = any(finding["severity"] == "serious" for finding in keys["findings"])
    return "ship_with_doubts" if doubted else "ship"


def upgraded_details(details: Details, result: Result) -> Details:
    """Where the tested rows of each class were not counted, the table's stand for them."""
    if "tested" in details.model_fields_set:
        return details
    return details.model_copy(update={"tested": [*result.data.classes.values()]})


def split_is_in_spec(data: DataSummary) -> bool:
    """Before foldwise looked for subjects and time, the spec alone named them."""
    return "group" not in data.model_fields_set


def upgraded_split(
    data: DataSummary, keys: Mapping[str, Any], column_named: ColumnNamed
) -> tuple[DataSummary, Mapping[str, Any]]:
    """With `group` and `time`; and its spec's keys, with what was then done with copies."""
    if not split_is_in_spec(data):
        return data, keys

    def column(written: str) -> str:
        # Such a column is left out of the features, and those left out are in the table's order.
        return column_named(written, [*data.dropped] or [written]) or written

    named = {key: column(str(keys[key])) for key in ("group", "time") if keys.get(key) is not None}
    return data.model_copy(update=named), {"duplicates": "keep", **keys}


def keys_without_a_file(rows: Sequence[int]) -> dict[str, list[int]]:
    """The first release wrote no `keys.parquet`, so its rows are known by their places alone."""
    return {"row": sorted(set(rows))}
