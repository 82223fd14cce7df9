"""The spec keys that say how to split."""

from pydantic import Field

from evalcore.options import Options

MAX_SPLITS = 20_000


class SplitOptions(Options):
    folds: int | None = Field(None, ge=2, description="The number of folds. Default: 10.")
    repeats: int | None = Field(
        None, ge=1, description="How often to repeat the split; for bootstrap, the resamples."
    )
    test_size: float | None = Field(
        None, gt=0, lt=1, description="The share of rows held out for testing, such as 0.2."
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
    seed: int = Field(0, ge=0, lt=2**32, description="Fixes every random choice.")
