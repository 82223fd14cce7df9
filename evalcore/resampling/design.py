"""The splits of one evaluation, and what kind of inference they allow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.splits import Split
from evalcore.resampling.options import MAX_SPLITS, SplitOptions

# folds: the spread over splits gives the uncertainty. rows: resampling the held-out rows does.
Family = Literal["folds", "rows", "bootstrap"]


@dataclass(frozen=True, eq=False)
class Design:
    description: Message  # a noun phrase
    family: Family
    splits: tuple[Split, ...]  # models are chosen on these
    final: Split | None = None  # the untouched test part, scored once
    chronological: bool = False
    method: str = ""
    reason: Message | None = None
    skipped: int = 0
    more_repeats: tuple[int, ...] = ()  # what it may grow to, while the choice of a model is open
    unsound: Message | None = None  # why its splits allow no interval

    @property
    def all_splits(self) -> tuple[Split, ...]:
        return (*self.splits, self.final) if self.final else self.splits


@dataclass(frozen=True)
class Method:
    name: str
    make: Callable[[Dataset, SplitOptions], Design]
    uses: tuple[str, ...] = ()  # the keys of SplitOptions that it reads, beside the seed


@dataclass(frozen=True)
class Choice:
    """What `auto` stands for on one table."""

    method: Method
    why: Message  # a whole statement, to follow "Chosen because"
    settings: Mapping[str, Any] = field(default_factory=dict)  # for keys that the spec leaves unset
    more_repeats: tuple[int, ...] = ()


def check_count(splits: int, design: Message, remedy: Message) -> None:
    if splits <= MAX_SPLITS:
        return
    power = int(splits.bit_length() * 0.30103)
    raise InputError(
        say(
            "{design} needs {amount} fits of each model, and the limit is {limit:,}. {remedy}",
            design=design,
            amount=f"{splits:,}" if splits < 10**15 else say("about 10^{power}", power=power),
            limit=MAX_SPLITS,
            remedy=remedy,
        )
    )


def with_repeats(design: Message, repeats: int) -> Message:
    return say("{design}, repeated {n} times", design=design, n=repeats) if repeats > 1 else design


def then_test(design: Message, final: Split | None) -> Message:
    if not final:
        return design
    return say_counted(
        "{design}, then a final test on {n:,} untouched row",
        "{design}, then a final test on {n:,} untouched rows",
        len(final.test),
        design=design,
    )
