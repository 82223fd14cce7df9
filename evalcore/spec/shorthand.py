"""`score` is `run` with `column` models. This turns the keys of each into those of the other."""

from typing import Any

from pydantic import Field

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.options import Names, OneOrSeveral, Options
from evalcore.spec.model import JudgingOptions, Spec


class Shorthand(Options):
    truth: OneOrSeveral = Field(description="The column of true labels or numbers; or several.")
    scores: Names = Field([], description="Columns of scores for the positive class, one a model.")
    predictions: Names = Field([], description="Columns of predicted labels or numbers.")
    probabilities: Names = Field(
        [],
        description="Class probabilities: one column for each class, or one prefix for each "
        "model whose columns are named PREFIX + LABEL.",
    )


# The flags of `score`.
SCORE_KEYS = Shorthand.model_fields | {
    key: Spec.model_fields[key] for key in (*JudgingOptions.model_fields, "seed")
}


def in_full(keys: dict[str, Any]) -> dict[str, Any]:
    """With `target` and `models` in place of the shorthand."""
    for key in keys.keys() & {"target", "models"}:
        raise InputError(
            say("`{key}` is a key of `run`, and `truth` of `score`. Use one or the other.", key=key)
        )
    own = Shorthand.model_validate({k: v for k, v in keys.items() if k in Shorthand.model_fields})
    entries: list[tuple[str, Any, str]] = [(name, name, "scores") for name in own.scores]
    entries += [(name, name, "predictions") for name in own.predictions]
    if own.probabilities:  # only the table can tell how many models these are
        entries.append((",".join(own.probabilities), own.probabilities, "probabilities"))
    if not entries:
        raise InputError(
            say("Name the models' columns in --scores, --predictions or --probabilities.")
        )
    models = {}
    for name, column, holds in entries:
        if name in models:
            raise InputError(say("'{name}' is given twice. Name each model once.", name=name))
        models[name] = {"column": column, "holds": holds}
    others = {key: value for key, value in keys.items() if key not in Shorthand.model_fields}
    return others | {"target": own.truth, "models": models}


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
