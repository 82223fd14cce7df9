"""The splits of one evaluation, and what kind of inference they allow."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.splits import Split
from evalcore.resampling.options import MAX_SPLITS, SplitOptions

# folds: the spread over splits gives the uncertainty. rows: resampling the held-out rows does.
Family = Literal["folds", "rows", "bootstrap"]


@dataclass(frozen=True, eq=False)
class Design:
    description: str
    family: Family
    splits: tuple[Split, ...]  # models are chosen on these
    final: Split | None = None  # the untouched test part, scored once
    chronological: bool = False
    method: str = ""
    reason: str | None = None
    skipped: int = 0
    more_repeats: tuple[int, ...] = ()  # what it may grow to, while the choice of a model is open
    unsound: str | None = None  # why its splits allow no interval

    @property
    def all_splits(self) -> tuple[Split, ...]:
        return (*self.splits, self.final) if self.final else self.splits


@dataclass(frozen=True)
class Method:
    name: str
    make: Callable[[Dataset, SplitOptions], Design]
    uses: tuple[str, ...] = ()  # the keys of SplitOptions that it reads, beside the seed


def check_count(count: int, what: str, remedy: str) -> None:
    if count > MAX_SPLITS:
        amount = f"{count:,}" if count < 10**15 else f"about 10^{int(count.bit_length() * 0.30103)}"
        raise InputError(
            f"{what} needs {amount} fits of each model, and the limit is {MAX_SPLITS:,}. {remedy}"
        )
