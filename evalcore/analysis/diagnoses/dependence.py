"""Rows that are not independent: copies, repeated subjects, and order in time."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from evalcore.analysis.diagnoses.case import Case, Check
from evalcore.records import Array, Dataset, Finding, Severity
from evalcore.wording import count, listing, quoted

_SUBJECT_NAME = re.compile(
    r"(?i:^(subject|subj|patient|user|customer|client|person|participant|speaker|account|device"
    r"|household|student|donor|animal|group)[\s_#.-]*(id|no|num|number|code|name)?$|(^|[\s_.-])id$)"
    r"|[a-z](Id|ID)$|编号$|^(患者|病人|用户|客户|受试者|被试)(号|名)?(?i:id)?$"
)
_COLUMNS = 60
_ROWS = 20_000


def duplicate_rows(case: Case) -> Iterator[Finding]:
    dataset = case.dataset
    if not case.trains:
        return
    keys = pd.factorize(pd.util.hash_pandas_object(dataset.features, index=False))[0]
    copies = len(keys) - (keys.max() + 1)
    # A table of a few coarse columns repeats itself by chance, and that is no fault.
    if copies <= 2 or copies <= 3 * _copies_by_chance(dataset.features) + 2:
        return
    share, where = copies / len(keys), ""
    if case.design:
        splits = case.design.all_splits[::-1][: 200 if case.design.family == "rows" else 5]
        share = np.concatenate([np.isin(keys[s.test], keys[s.train]) for s in splits]).mean()
        where = f", so {share:.1%} of held-out rows have a twin in training"
    if share:
        first = dataset.rows[np.flatnonzero(pd.Index(keys).duplicated())[:3]]
        yield Finding(
            "duplicate_rows",
            "serious" if share >= 0.1 else "warning" if share >= 0.02 else "info",
            (),
            f"{count(copies, 'row')} repeat the features of an earlier row (such as rows "
            f"{listing(first)}, counting from 0){where}. That rewards memorising.",
            "Use --duplicates drop; or, if they are repeated measurements, --group."
            if dataset.groups is None
            else "Use --duplicates drop, or check that twins are in one group.",
        )
    if conflicts := int((pd.Series(dataset.y).groupby(keys).nunique() > 1).sum()):
        yield Finding(
            "conflicting_labels",
            "warning" if conflicts >= 0.005 * len(keys) else "info",
            (dataset.target.name,),
            f"{count(conflicts, 'set')} of identical rows disagree about '{dataset.target.name}', "
            "so no model can get them all right.",
            "Check those labels, or add the column that tells the rows apart.",
        )


def repeated_subjects(case: Case) -> Iterator[Finding]:
    dataset = case.dataset
    if dataset.groups is not None or not case.shuffles:
        return
    # One stretch of rows, since a random sample would thin each subject out.
    frame, target = dataset.features.iloc[:_ROWS], _as_number(dataset)[:_ROWS]
    named = [name for name in frame if _SUBJECT_NAME.search(name)]
    codes = {name: pd.factorize(frame[name])[0] + 1 for name in [*named, *frame.columns[:_COLUMNS]]}
    candidates = {name: code for name, code in codes.items() if _could_name_subjects(frame[name])}
    if dataset.ids is not None and (case.design is None or case.design.method != "holdout"):
        named, candidates = (
            ["id", *named],
            {"id": pd.factorize(dataset.ids[:_ROWS])[0] + 1} | candidates,
        )
    for name, code in candidates.items():
        subjects = int(code.max())
        if subjects < (5 if name in named else 10) or len(code) < subjects * (
            1.2 if name in named else 3
        ):
            continue
        if name not in named and len(_fixed_within(code, codes)) < 2:
            continue
        if (alike := _likeness(code, target)) > 0:
            column = f"'{name}'" if name in frame else "The id column"
            yield Finding(
                "repeated_subjects",
                "serious" if alike >= 0.1 else "warning",
                (name,) if name in frame else (),
                f"{column} repeats {subjects:,} subjects about {len(code) / subjects:.0f} times "
                f"each, and the subject accounts for {alike:.0%} of the target's variation. With a "
                "subject on both sides of a split, a model need only recognise it.",
                "To measure how well it does on new subjects, name that column in --group.",
            )
            return


def time_order(case: Case) -> Iterator[Finding]:
    dataset = case.dataset
    if (order := dataset.times) is not None:
        splits = case.design.all_splits[:50] if case.design and case.trains else ()
        if any(order[split.train].max() > order[split.test].min() for split in splits):
            message = "`time` is set, but the splits train on rows later than they test."
            yield Finding("time_order", "serious", (), message, "Use --method time_series.")
        return
    if not case.shuffles or len(dataset) < 30:
        return
    target = stats.rankdata(_as_number(dataset))
    for name in (name for name, kind in dataset.kinds.items() if kind == "datetime"):
        # Shuffled first, so that a file sorted by its target does not pass for a trend.
        times = dataset.features[name].sample(frac=1, random_state=0).dropna()
        ordered = target[times.sort_values(kind="stable").index.to_numpy()]
        if len(ordered) < 30 or not (np.ptp(ordered[1:]) and np.ptp(ordered[:-1])):
            continue
        memory = float(np.corrcoef(ordered[:-1], ordered[1:])[0, 1])
        if memory > max(0.1, 3.5 / np.sqrt(len(ordered))):
            severity: Severity = "serious" if memory >= 0.5 else "warning"
            yield Finding(
                "time_order",
                severity,
                (name,),
                f"Rows that are close in {quoted([name])} have similar targets (correlation "
                f"{memory:.2f}), and shuffled splits let a model learn from the future.",
                "If the model will predict later rows, name that column in --time.",
            )
            return


def _copies_by_chance(frame: pd.DataFrame) -> int:
    generator, keys = np.random.default_rng(0), np.zeros(len(frame), np.uint64)
    for name in frame:
        hashes = pd.util.hash_pandas_object(frame[name], index=False).to_numpy()
        keys = keys * np.uint64(1_000_003) + generator.permutation(hashes)
    return len(keys) - len(pd.unique(keys))


def _as_number(dataset: Dataset) -> Array:
    return (
        1.0 * (dataset.y == np.bincount(dataset.y).argmax())
        if dataset.target.classes
        else dataset.y
    )


def _could_name_subjects(column: pd.Series) -> bool:
    if column.dtype.kind == "f":
        return bool((column.dropna() % 1 == 0).all())
    return column.dtype.kind != "M"


def _fixed_within(subject: Array, codes: dict[str, Array]) -> list[str]:
    """Columns that vary in the table but never within a subject, as age and sex do."""
    some_row = np.zeros(subject.max() + 1, int)
    some_row[subject] = np.arange(len(subject))
    return [
        name
        for name, code in codes.items()
        if code is not subject
        and np.bincount(code).max() < 0.9 * len(code)
        and np.array_equal(code, code[some_row[subject]])
    ]


def _likeness(subject: Array, target: Array) -> float:
    """The intraclass correlation; 0 unless it is well beyond chance."""
    subject, target = subject[subject > 0] - 1, target[subject > 0]
    sizes = np.bincount(subject)
    means = np.bincount(subject, target) / sizes
    spare = len(target) - len(sizes)
    between = (sizes * (means - target.mean()) ** 2).sum() / (len(sizes) - 1)
    within = ((target - means[subject]) ** 2).sum() / max(spare, 1)
    if not spare or between <= within * stats.f.isf(0.001, len(sizes) - 1, spare):
        return 0.0
    return float((between - within) / (between + (sizes.mean() - 1) * within))


CHECKS = (
    Check(("duplicate_rows", "conflicting_labels"), duplicate_rows),
    Check(("repeated_subjects",), repeated_subjects),
    Check(("time_order",), time_order),
)
