"""`score` is `run` with `column` models. This turns the keys of each into those of the other."""

import re
from pathlib import PurePath
from typing import Any

from pydantic import Field

from evalcore.core.addresses import stem_of
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.options import Names, OneOrSeveral, Options
from evalcore.spec.model import JudgingOptions, Spec

HOLDS = ("scores", "predictions", "probabilities")
_IN_A_FILE = re.compile(
    r"(?i)(.+?\.(?:[ct]sv|txt|parquet|jsonl?|ndjson|xls[xm]?|ods|arff|gz|zip)(?:\?\S*)?):(.+)"
)


class Shorthand(Options):
    truth: OneOrSeveral = Field(description="The column of true labels or numbers; or several.")
    scores: Names = Field([], description="Columns of scores for the positive class, one a model.")
    predictions: Names = Field(
        [],
        description="Columns of predicted labels or numbers. Here as in the other two, "
        "FILE:COLUMN is a column of another file, which is joined on `id`.",
    )
    probabilities: Names = Field(
        [],
        description="Class probabilities: one column for each class, or one prefix for each "
        "model whose columns are named PREFIX + LABEL.",
    )
    low: Names = Field([], description="With `coverage`: the lower bound of each of `predictions`.")
    high: Names = Field([], description="The upper bound of each.")


# The flags of `score`.
SCORE_KEYS = Shorthand.model_fields | {
    key: Spec.model_fields[key] for key in (*JudgingOptions.model_fields, "seed")
}


def in_full(keys: dict[str, Any]) -> dict[str, Any]:
    """With `target` and `models` in place of the shorthand."""
    written = keys.get("models", {})
    are_logged = isinstance(written, dict) and all(
        isinstance(entry, dict) and "column" in entry for entry in written.values()
    )
    for key in keys.keys() & ({"target"} if are_logged else {"target", "models"}):
        raise InputError(
            say("`{key}` is a key of `run`, and `truth` of `score`. Use one or the other.", key=key)
        )
    own = Shorthand.model_validate({k: v for k, v in keys.items() if k in Shorthand.model_fields})
    if not (entries := [*written.items(), *_entries(own)]):
        raise InputError(
            say("Name the models' columns in --scores, --predictions or --probabilities.")
        )
    models = {}
    for name, entry in entries:
        if name in models:
            raise InputError(say("'{name}' is given twice. Name each model once.", name=name))
        models[name] = entry
    others = {key: value for key, value in keys.items() if key not in Shorthand.model_fields}
    return others | {"target": own.truth, "models": models}


def in_a_file(written: Any) -> tuple[str, str] | None:
    """The two parts of FILE:COLUMN."""
    found = isinstance(written, str) and _IN_A_FILE.fullmatch(written)
    return (found[1], found[2]) if found else None


def _entries(own: Shorthand) -> list[tuple[str, dict[str, Any]]]:
    if (own.low or own.high) and not len(own.low) == len(own.high) == len(own.predictions):
        raise InputError(say("Give --low and --high one column for each of --predictions."))
    ends = [{"low": low, "high": high} for low, high in zip(own.low, own.high, strict=True)]
    apart = [found for holds in HOLDS for found in map(in_a_file, getattr(own, holds)) if found]
    names, entries = _names_of(apart), list[tuple[str, dict[str, Any]]]()
    for holds in HOLDS:
        for at, column in enumerate(getattr(own, holds)):
            entry = {"column": column, "holds": holds}
            entry |= ends[at] if ends and holds == "predictions" else {}
            if found := in_a_file(column):
                entries.append((names[found], entry | {"file": found[0], "column": found[1]}))
            elif holds != "probabilities":
                entries.append((column, entry))
    # Only the table can tell how many models these are.
    if here := [column for column in own.probabilities if not in_a_file(column)]:
        entries.append((",".join(here), {"column": here, "holds": "probabilities"}))
    return entries


def _names_of(apart: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Of their files; or where those are alike, of their columns or their folders."""
    ways = [
        {own: stem_of(own[0]) for own in apart},
        {own: own[1] for own in apart},
        {own: stem_of(str(PurePath(own[0]).parent)) for own in apart if "://" not in own[0]},
        {own: f"{stem_of(own[0])}:{own[1]}" for own in apart},
    ]
    return next((names for names in ways if len({*names.values()}) == len(apart)), ways[0])


def shortened(keys: dict[str, Any]) -> dict[str, Any]:
    """As `score` takes them, if it can say the same. A run's spec is stored so."""
    short = {("truth" if k == "target" else k): v for k, v in keys.items() if k != "models"}
    for entry in keys["models"].values():
        if "holds" not in entry:
            return keys
        columns = entry["column"]
        short.setdefault(entry["holds"], []).extend(
            [columns] if isinstance(columns, str) else columns
        )
    try:
        same = [*in_full(short)["models"].items()] == [*keys["models"].items()]
    except InputError:
        return keys
    return short if same and short.keys() <= SCORE_KEYS.keys() else keys
