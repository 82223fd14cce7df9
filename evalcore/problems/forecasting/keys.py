"""The keys of the spec that only a forecast takes."""

from pydantic import Field

from evalcore.core.options import Names
from evalcore.core.seam.declaring import Keys

MAX_HORIZON = 1_000


class ForecastKeys(Keys):
    """Later steps of series. Set `horizon` and `time`, and `series` if there are several."""

    shares = ("coverage", "power", "quantile")
    naming_columns = ("known", "cutoff")
    naming_tables = ("past_data",)

    horizon: int | None = Field(
        None,
        ge=1,
        le=MAX_HORIZON,
        description="Forecast this many steps of `time` ahead. `folds` then counts the origins.",
    )
    step: int | None = Field(
        None, ge=1, description="Steps between the origins of forecasts. Default: the horizon."
    )
    season: int | None = Field(
        None, ge=1, description="Steps in a season, such as 7 days. Default: from the dates."
    )
    known: Names = Field(
        [], description="Columns whose future is known when a forecast is made, such as holidays."
    )
    cutoff: str | None = Field(
        None, description="Of forecasts made elsewhere: the column of the last time that they saw."
    )
    past_data: str | None = Field(
        None, description="With `cutoff`: the table of history, for the baseline and for MASE."
    )
