"""The spec keys that say how to split."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from evalcore.core.messages import say
from evalcore.core.options import Options

MAX_SPLITS = 20_000


class SplitterOptions(Options):
    splitter: Any = Field(description="An import path, or file.py:name.")
    params: dict[str, Any] = Field({}, description="Its parameters.")


def _splitter(cv: Any) -> Any:
    if isinstance(cv, str):
        cv = int(cv) if cv.isdecimal() else {"splitter": cv}
    if isinstance(cv, dict):
        return SplitterOptions.model_validate(cv)
    if cv is None or hasattr(cv, "split") or (isinstance(cv, int) and cv >= 2):
        return cv
    if not isinstance(cv, Iterable) or not (pairs := list(cv)):
        raise ValueError(
            say("give a splitter, pairs of row positions, or a number of folds from 2")
        )
    return pairs


def _share_or_count(size: float) -> float:
    if size > 1 and size % 1:
        raise ValueError(say("{size:g} is neither a share below 1 nor a whole number", size=size))
    return size


class SplitOptions(Options):
    folds: int | None = Field(None, ge=1, description="The number of folds. Default: 10.")
    repeats: int | None = Field(
        None, ge=1, description="How often to repeat the split; for bootstrap, the resamples."
    )
    test_size: Annotated[float, Field(gt=0), AfterValidator(_share_or_count)] | None = Field(
        None,
        description="The share of rows held out for testing, such as 0.2. A whole number counts "
        "rows, or times in a time series.",
    )
    validation_size: float | None = Field(
        None, gt=0, lt=1, description="The share of rows for validation, such as 0.2."
    )
    p: int | None = Field(None, ge=1, description="Rows left out by leave_p_out. Default: 2.")
    stratify: bool | None = Field(
        None, description="Keep class shares, or a numeric target's quantiles, in every split."
    )
    gap: int | None = Field(
        None, ge=0, description="Time steps skipped between training and test rows."
    )
    window: int | None = Field(
        None, ge=1, description="Train on only this many of the latest time steps."
    )
    cv: Annotated[Any, BeforeValidator(_splitter)] = Field(
        None,
        description="Your own splits, in place of `method`: a splitter's import path, or a number "
        "of folds as scikit-learn makes them.",
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Fixes every random choice.")
