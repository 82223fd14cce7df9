"""Every method by name, the choice that `auto` makes, and the checks that every split passes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.splits import Split
from evalcore.core.wording import count, listing, quoted
from evalcore.resampling import bootstrap, folds, holdout, subsets
from evalcore.resampling.design import Design, Method
from evalcore.resampling.options import SplitOptions
from evalcore.resampling.units import Units

if TYPE_CHECKING:
    from evalcore.resampling.custom import Splitter

METHODS = {
    method.name: method
    for method in (
        Method("holdout", holdout.holdout, ("test_size", "repeats", "stratify")),
        Method(
            "train_validation_test",
            holdout.train_validation_test,
            ("test_size", "validation_size", "stratify"),
        ),
        Method("kfold", folds.kfold, ("folds", "repeats", "test_size", "stratify")),
        Method("leave_one_out", subsets.leave_one_out),
        Method("leave_p_out", subsets.leave_p_out, ("p",)),
        Method("exhaustive", subsets.exhaustive),
        Method("bootstrap", bootstrap.bootstrap, ("repeats", "stratify")),
        Method("time_series", folds.time_series, ("folds", "test_size", "gap", "window")),
        Method("predefined", folds.predefined),
    )
}
_WITH_TEST_FILE = ("predefined", "kfold", "time_series", "train_validation_test", "cv")


class _Auto(NamedTuple):
    method: str
    settings: dict[str, Any]
    why: str
    more_repeats: tuple[int, ...] = ()


_UP_TO_ROWS = {
    49: _Auto("bootstrap", {}, "are too few for folds"),
    2_000: _Auto("kfold", {"repeats": 5}, "are few, so repeats steady the estimate"),
    20_000: _Auto("kfold", {}, "suit 10 folds", more_repeats=(2, 5)),
    50_000: _Auto("kfold", {}, "suit 10 folds"),
    500_000: _Auto("kfold", {"folds": 5}, "are many, so 5 folds are enough"),
    math.inf: _Auto("holdout", {}, "are so many that one hold-out is precise"),
}


def make_design(
    dataset: Dataset,
    method: str,
    options: SplitOptions,
    splitter: "Splitter | None" = None,
    tune: bool = False,
) -> Design:
    notes = []
    more_repeats: tuple[int, ...] = ()
    if splitter and method != "auto":
        raise InputError(f"`cv` and the method {method} both say how to split. Leave one out.")
    if splitter:
        method = "cv"
    elif method == "auto":
        method, settings, why, more_repeats = _choose(dataset, options)
        if tune and method == "kfold" and not options.folds:
            settings, more_repeats = {"folds": min(5, settings.get("folds", 5))}, ()
            why = "each split has a search of its own, so they are few"
        if options.repeats and "repeats" in settings:
            why = f"{len(dataset):,} rows suit folds"
        unset = {key: value for key, value in settings.items() if getattr(options, key) is None}
        more_repeats = () if options.repeats else more_repeats
        options = options.model_copy(update=unset)
        notes.append(f"Chosen because {why}; --method overrides it.")
    if dataset.roles.in_test_file is not None and method not in _WITH_TEST_FILE:
        raise InputError(
            f"The method {method} cannot use `test_data`. "
            f"Use {listing(_WITH_TEST_FILE, last='or')}."
        )
    chosen = Method("cv", splitter.design, ("cv", "test_size")) if splitter else METHODS[method]
    if unused := _unused_keys(dataset, chosen, options):
        notes.append(f"{method} does not use {quoted(unused)} here.")
    design = _checked(dataset, replace(chosen.make(dataset, options), method=method))
    grouped = ", keeping each group on one side" if dataset.roles.groups is not None else ""
    if dataset.roles.copies is not None:
        grouped = grouped or ", keeping the copies of a row on one side"
    reason = " ".join(notes) or None
    description = design.description + grouped
    return replace(design, reason=reason, description=description, more_repeats=more_repeats)


def repeated(dataset: Dataset, design: Design, options: SplitOptions) -> Design:
    """The same splits first, and then those of its next number of repeats."""
    repeats, *more = design.more_repeats
    grown = make_design(dataset, "auto", options.model_copy(update={"repeats": repeats}))
    reason = f"{grown.reason} Repeats were added, since one pass left the choice open."
    return replace(grown, reason=reason, more_repeats=tuple(more))


def can_train(dataset: Dataset, split: Split) -> bool:
    y = dataset.y[split.train]
    return bool(len(y) and (not dataset.target.classes or y.min() < y.max()))


def check_groups(dataset: Dataset, splits: Sequence[Split]) -> None:
    """A split that the user made can cut through a group."""
    if (groups := dataset.roles.groups) is not None:
        for split in splits:
            if both := set(groups[split.test]) & set(groups[split.train]):
                raise InputError(
                    f"The given split has group {quoted(sorted(both))} on both sides. "
                    "Mend the split, or leave out `group`."
                )


def _choose(dataset: Dataset, options: SplitOptions) -> _Auto:
    if options.validation_size:
        return _Auto("train_validation_test", {}, "validation_size is set")
    if dataset.roles.folds is not None or (
        dataset.roles.in_test_file is not None and not options.folds
    ):
        return _Auto("predefined", {}, "the split was given")
    if dataset.roles.times is not None:
        return _Auto("time_series", {}, "the rows have an order in time")
    if options.folds:
        return _Auto("kfold", {}, "folds is set")
    if options.test_size:
        return _Auto("holdout", {}, "test_size is set")
    if options.p:
        return _Auto("leave_p_out", {}, "p is set")
    by_size = next(auto for rows, auto in _UP_TO_ROWS.items() if len(dataset) <= rows)
    if by_size.method == "bootstrap" and options.repeats and options.repeats < 20:
        return _Auto("kfold", {}, f"{options.repeats} repeats are too few for a bootstrap")
    if dataset.roles.groups is not None and (groups := len(Units.among(dataset))) < 50:
        # A few large groups are a small sample, however many rows they hold.
        repeats = 5 if groups > 10 and len(dataset) <= 2_000 else 1
        folds = min(10, groups)
        if dataset.target.problem == "binary":  # AUC needs both classes in a fold
            holding = (len(set(dataset.roles.groups[dataset.y == label])) for label in (0, 1))
            folds = min(folds, max(3, min(holding)))
        return _Auto(
            "kfold",
            {"repeats": repeats, "folds": max(2, folds)},
            f"the rows come in {count(groups, 'group')}",
        )
    return by_size._replace(why=f"{len(dataset):,} rows {by_size.why}")


def _unused_keys(dataset: Dataset, method: Method, options: SplitOptions) -> list[str]:
    used = {"seed", *method.uses} - (
        {"test_size"} if dataset.roles.in_test_file is not None else set()
    )
    keys = [
        k for k in SplitOptions.model_fields if k not in used and getattr(options, k) is not None
    ]
    return keys + (
        ["fold"] if dataset.roles.folds is not None and method.name != "predefined" else []
    )


def _checked(dataset: Dataset, design: Design) -> Design:
    if design.method in ("predefined", "cv") or dataset.roles.in_test_file is not None:
        check_groups(dataset, design.all_splits)
        design = _without_copies(dataset, design)
    usable = tuple(s for s in design.splits if len(s.test) and can_train(dataset, s))
    if not usable or (design.final and not can_train(dataset, design.final)):
        raise InputError(
            f"With {design.description}, the training rows are empty or all of one class. "
            "Use another method, or more rows of the rarer class."
        )
    family = "rows" if design.family == "folds" and len(usable) == 1 else design.family
    return replace(design, splits=usable, family=family, skipped=len(design.splits) - len(usable))


def _without_copies(dataset: Dataset, design: Design) -> Design:
    """The user's own test rows stay as they are, and their copies leave the training rows."""
    if dataset.roles.copies is None:
        return design

    def cleared(split: Split) -> Split:
        own = holdout.apart(dataset, split)
        if len(split.train) and not len(own.train):
            raise InputError(
                "Every training row of the given split is a copy of a test row. Test on other rows."
            )
        return replace(own, tuning=split.tuning and cleared(split.tuning))

    final = design.final and cleared(design.final)
    return replace(design, splits=tuple(map(cleared, design.splits)), final=final)
