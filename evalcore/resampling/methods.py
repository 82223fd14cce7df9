"""Every method by name, the choice that `auto` makes, and the checks that every split passes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.splits import Split
from evalcore.core.wording import listing, n_groups, n_rows, quoted, sentences
from evalcore.resampling import bootstrap, folds, holdout, subsets
from evalcore.resampling.design import Choice, Design, Method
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


def make_design(
    dataset: Dataset,
    method: str,
    options: SplitOptions,
    splitter: "Splitter | None" = None,
    tune: bool = False,
    one_pass: bool = False,
) -> Design:
    """With `one_pass`, folds are repeated only as often as the spec itself asks."""
    notes: list[Message] = []
    more_repeats: tuple[int, ...] = ()
    if options.folds == 1:
        raise InputError(say("`folds` must be at least 2. For one split, set --method holdout."))
    if splitter and method != "auto":
        raise InputError(
            say("`cv` and the method {method} both say how to split. Leave one out.", method=method)
        )
    if splitter:
        chosen = Method("cv", splitter.design, ("cv", "test_size"))
    elif method == "auto":
        choice = _choose(dataset, options, tune)
        unset = {k: value for k, value in choice.settings.items() if getattr(options, k) is None}
        if one_pass and choice.method.name == "kfold":
            unset.pop("repeats", None)
        chosen, more_repeats = choice.method, () if options.repeats else choice.more_repeats
        options = options.model_copy(update=unset)
        notes.append(say("Chosen because {why}; --method overrides it.", why=choice.why))
    else:
        chosen = METHODS[method]
    _check_test_file(dataset, chosen)
    if unused := _unused_keys(dataset, chosen, options):
        notes.append(
            say("{method} does not use {keys} here.", method=chosen.name, keys=quoted(unused))
        )
    design = _checked(dataset, replace(chosen.make(dataset, options), method=chosen.name))
    return replace(
        design,
        reason=sentences(*notes) if notes else None,
        description=_with_ties(design.description, dataset),
        more_repeats=more_repeats,
    )


def _with_ties(design: Message, dataset: Dataset) -> Message:
    if dataset.roles.groups is not None:
        return say("{design}, keeping each group on one side", design=design)
    if dataset.roles.copies is not None:
        return say("{design}, keeping the copies of a row on one side", design=design)
    return design


def repeated(dataset: Dataset, design: Design, options: SplitOptions) -> Design:
    """The same splits first, and then those of its next number of repeats."""
    repeats, *more = design.more_repeats
    grown = make_design(dataset, "auto", options.model_copy(update={"repeats": repeats}))
    added = say("Repeats were added, since one pass left the choice open.")
    return replace(grown, reason=sentences(grown.reason, added), more_repeats=tuple(more))


def can_train(dataset: Dataset, split: Split) -> bool:
    return _why_untrainable(dataset, split) is None


def check_groups(dataset: Dataset, splits: Sequence[Split]) -> None:
    """A split that the user made can cut through a group."""
    if (groups := dataset.roles.groups) is not None:
        for split in splits:
            if both := set(groups[split.test]) & set(groups[split.train]):
                raise InputError(
                    say(
                        "The given split has group {groups} on both sides. Mend the split, or give "
                        "different groups different names. If you set `group`, you may also leave "
                        "it out.",
                        groups=quoted(sorted(both)),
                    )
                )


def _why_untrainable(dataset: Dataset, split: Split) -> Message | None:
    if not len(y := dataset.y[split.train]):
        return say("The training rows are empty. Use another method.")
    why, then = (
        dataset.target.kind.splitting.why_untrainable,
        dataset.as_of(dataset.moment_of(split)),
    )
    if then is not dataset and not why(y) and why(then.y[split.train]):
        return say(
            "Too few outcomes were known by the time that the test rows began. Add earlier rows, "
            "or set `time: none`."
        )
    return why(y)


def _choose(dataset: Dataset, options: SplitOptions, tune: bool) -> Choice:
    choice = _by_the_spec(dataset, options) or _by_size(dataset, options)
    if tune and choice.method.name == "kfold" and not options.folds:
        why = say("each split has a search of its own, so they are few")
        return Choice(choice.method, why, {"folds": min(5, choice.settings.get("folds", 5))})
    if options.repeats and "repeats" in choice.settings:
        return replace(choice, why=say("{rows} suit folds", rows=n_rows(len(dataset))))
    return choice


def _by_the_spec(dataset: Dataset, options: SplitOptions) -> Choice | None:
    roles = dataset.roles
    if options.validation_size:
        return Choice(
            METHODS["train_validation_test"], say("`{key}` is set", key="validation_size")
        )
    if roles.folds is not None or (roles.in_test_file is not None and not options.folds):
        return Choice(METHODS["predefined"], say("the split was given"))
    if roles.times is not None:
        return Choice(METHODS["time_series"], say("the rows have an order in time"))
    for key, method in (("folds", "kfold"), ("test_size", "holdout"), ("p", "leave_p_out")):
        if getattr(options, key):
            return Choice(METHODS[method], say("`{key}` is set", key=key))
    return None


def _by_size(dataset: Dataset, options: SplitOptions) -> Choice:
    size, rows, kfold = len(dataset), n_rows(len(dataset)), METHODS["kfold"]
    if size < 50 and options.repeats and options.repeats < 20:
        return Choice(kfold, say("{n} repeats are too few for a bootstrap", n=options.repeats))
    if dataset.roles.groups is not None and (groups := len(Units.among(dataset))) < 50:
        # A few large groups are a small sample, however many rows they hold.
        most = dataset.target.kind.splitting.most_folds(dataset.y, dataset.roles.groups) or groups
        settings = {
            "repeats": 5 if groups > 10 and size <= 2_000 else 1,
            "folds": max(2, min(10, groups, most)),
        }
        return Choice(kfold, say("the rows come in {groups}", groups=n_groups(groups)), settings)
    if size < 50:
        return Choice(METHODS["bootstrap"], say("{rows} are too few for folds", rows=rows))
    repeats = min(5, 10 // dataset.target.kind.splitting.copies_fitted(dataset.y))
    if size <= 2_000 and repeats > 1:
        why = say("{rows} are few, so repeats steady the estimate", rows=rows)
        return Choice(kfold, why, {"repeats": repeats})
    if size <= 50_000:
        more_repeats = tuple(more for more in (2, 5) if more <= repeats and size <= 20_000)
        return Choice(kfold, say("{rows} suit 10 folds", rows=rows), more_repeats=more_repeats)
    if size <= 500_000:
        return Choice(kfold, say("{rows} are many, so 5 folds are enough", rows=rows), {"folds": 5})
    why = say("{rows} are so many that one hold-out is precise", rows=rows)
    return Choice(METHODS["holdout"], why)


def _check_test_file(dataset: Dataset, method: Method) -> None:
    if dataset.roles.in_test_file is not None and method.name not in _WITH_TEST_FILE:
        raise InputError(
            say(
                "The method {method} cannot use `test_data`. Use {others}.",
                method=method.name,
                others=listing(_WITH_TEST_FILE, last="or"),
            )
        )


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
        faults = (_why_untrainable(dataset, split) for split in design.all_splits[::-1])
        lead = say("With {design}, no model can be trained and tested.", design=design.description)
        raise InputError(sentences(lead, next(filter(None, faults), None)))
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
                say(
                    "Every training row of the given split is a copy of a test row. Test on other "
                    "rows."
                )
            )
        return replace(own, tuning=split.tuning and cleared(split.tuning))

    final = design.final and cleared(design.final)
    return replace(design, splits=tuple(map(cleared, design.splits)), final=final)
