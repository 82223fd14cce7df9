"""Its keys of the spec."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat

from evalcore.core.options import split_commas
from evalcore.core.seam.declaring import Keys

_Unit = Literal["seconds", "minutes", "hours", "days", "weeks", "months", "years", "steps", "none"]
_Times = Annotated[
    list[PositiveFloat],
    BeforeValidator(split_commas),
    AfterValidator(lambda times: sorted(set(times))),
]


class SurvivalKeys(Keys):
    """The time until an event, which `event` says was seen or not. `positive` means seen."""

    shares = ("positive",)
    naming_columns = ("event",)

    event: str | None = Field(
        None,
        description="A column of yes or no: whether the event was seen. The target is then the "
        "time until the event, or until the row was last seen.",
    )
    times: _Times = Field(
        [], description="With `event`: the times to score survival at. Default: from the events."
    )
    duration_unit: _Unit | None = Field(
        None,
        description="With `event` and `time`: the target's unit, or steps if it is that of a "
        "numeric `time`. Outcomes after a split are then hidden from training; none keeps them.",
    )


class SurvivalEntry(Keys):
    survival: str | None = Field(
        None,
        description="With `event`: the prefix of the columns with the chance of no event by each "
        "time, such as surv_ for surv_365.",
    )
