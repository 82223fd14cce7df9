"""The keys of a ranking. `k` is shared with the top of a list."""

from typing import ClassVar

from pydantic import Field

from evalcore.core.seam.declaring import Keys


class RankingKeys(Keys):
    """The order of the rows within each query. Set `rank_within`."""

    shares = ("k",)
    naming_columns: ClassVar[tuple[str, ...]] = ("rank_within",)

    rank_within: str | None = Field(
        None,
        description="A column of queries. Models then order the rows of each, and the target is a "
        "grade of relevance.",
    )
    relevant_from: float | None = Field(
        None, gt=0, description="With `rank_within`: the lowest grade that is relevant. Default: 1."
    )

    @property
    def level(self) -> float:
        return self.relevant_from or 1.0
