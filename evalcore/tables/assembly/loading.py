"""A table and its options become a Dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.core.dataset import Container, Dataset, UserFrame
from evalcore.core.errors import InputError
from evalcore.core.predictions import WEIGHTS
from evalcore.core.wording import count, listing, quoted
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged import find_logged
from evalcore.tables.assembly.parts import FixedModels, Parts
from evalcore.tables.assembly.spare_columns import SpareColumns
from evalcore.tables.cells.arrays import spell
from evalcore.tables.cells.frames import Frames, stacked
from evalcore.tables.cells.table import column_named, match_name
from evalcore.tables.columns.conform import feature_frame
from evalcore.tables.columns.features import ColumnRequest, why_useless
from evalcore.tables.columns.identifiers import has_identifying_name
from evalcore.tables.columns.marking import read_marks
from evalcore.tables.files.reading import read_table
from evalcore.tables.options import TableOptions

FINDING_CODES = (
    "ambiguous_dates",
    "dirty_cells",
    "identifier",
    "label_spellings",
    "mixed_column",
    "sentinel_values",
    "unknown_label",
)


def load_dataset(
    options: TableOptions, frames: Frames | None = None, fixed: FixedModels | None = None
) -> Dataset:
    """With a frame, `options.data` or `options.test_data` is only a label."""
    frames, fixed = frames or Frames(), fixed or FixedModels()
    table = read_table(options, options.target, frames.data)
    table.has_header &= frames.container not in ("array", "sparse", "vector")
    given = [(frames.data, list(table.columns))]
    parts = Parts(options, frames, fixed)
    target = parts.find_target(table, options.target)
    types = parts.types = {table.find(name): kind for name, kind in options.types.items()}
    listed = {table.find(name) for name in options.features}
    unwanted = {table.find(name) for name in options.drop}
    if target in listed | unwanted:
        flag = "features" if target in listed else "drop"
        raise InputError(f"'{target}' is the target. Take it out of --{flag}.")
    steering = {table.find(name) for name in (*options.roles.values(), options.weight) if name}
    candidates = [
        name
        for name in table.columns
        if name != target and name not in unwanted and (name in listed or not listed)
        if name in listed or name not in steering
    ]
    if options.test_data:
        second = options.model_copy(update={"data": options.test_data, "query": None})
        test = read_table(second, options.target, frames.test)
        given.append((frames.test, list(test.columns)))
        lacking = table.append(test)
        named = set(map(table.find, options.named_columns())) - unwanted
        if needed := [name for name in lacking if name in {*named, *steering, *candidates}]:
            raise InputError(
                f"{test.name} lacks {quoted(needed)}. Test rows need the same columns as "
                f"{table.name}, the target included; leave others out with --drop."
            )

    draft = Draft(table, options, target)
    for name in table.columns.keys() - {target, *candidates}:
        draft.notes.dropped[name] = "listed in drop" if name in unwanted else "not in features"
    order = {name: at for at, name in enumerate(table.columns)}
    parts.read_outcome(draft, options.problem)
    logged = {name: find_logged(draft, own, parts.labels) for name, own in fixed.columns.items()}
    parts.read_logged(draft, logged, required=False)
    outputs = {column for model in logged.values() for column in model.columns} - listed
    candidates = [name for name in candidates if name not in outputs]
    spare = SpareColumns(draft, {target, *steering, *outputs} - {options.id})
    alone = len(candidates) < 5 and sum(not has_identifying_name(n) for n in candidates) <= 1
    draft.read_features(
        {
            name: ColumnRequest(types.get(name), name in listed or name in types, alone)
            for name in candidates
        }
    )
    read_marks(draft.features, draft.notes)
    _handle_gaps(draft, options)
    if options.duplicates == "drop":
        _drop_duplicates(draft)
    _check_remains(draft)
    dropped = sorted(draft.notes.dropped.items(), key=lambda item: order.get(item[0], len(order)))
    draft.notes.dropped = dict(dropped)
    target_and_y = parts.make_target(draft)
    if not (draft.features or fixed.only):
        why = listing(f"'{name}' ({reason})" for name, reason in dropped)
        raise InputError(
            f"{table.name} has no feature to predict '{target}' from. "
            + (f"Left out: {why}. Name some in --features." if why else "Check --separator.")
        )
    dataset = parts.finish(draft, *target_and_y, candidates)
    dataset = dataset.with_roles(spare_columns={} if fixed.only else spare.read(draft))
    whole = [(frame, names) for frame, names in given if frame is not None]
    if len(whole) < len(given) or not len(dataset):
        return dataset
    group = options.group and column_named(options.group, given[0][1])
    return _with_user_frame(dataset, whole, candidates, group, frames.container)


def _with_user_frame(
    dataset: Dataset,
    given: list[tuple[pd.DataFrame, list[str]]],
    candidates: list[str],
    group: str | None,
    container: Container,
) -> Dataset:
    """`given` has each frame, with our names for its columns."""

    def columns(wanted: list[str]) -> pd.DataFrame:
        frame = stacked(
            [
                frame.iloc[
                    :, pd.Index([*names]).get_indexer([match_name(w, names) for w in wanted])
                ]
                for frame, names in ((frame, dict.fromkeys(names)) for frame, names in given)
            ]
        )
        return frame.take(dataset.rows) if len(dataset) < len(frame) else frame

    target = dataset.target
    if target.classes and len(np.unique(dataset.y)) == len(target.classes):
        first_of_class = np.unique(dataset.y, return_index=True)[1]
        labels = columns([target.name]).iloc[first_of_class, 0].tolist()
        as_text = [spell(label) for label in labels]
        if as_text == list(target.classes) and len(set(map(type, labels))) == 1:
            target = replace(target, labels=tuple(labels))
    groups = columns([group]).iloc[:, 0].to_numpy() if group else None
    user_frame = UserFrame(columns(candidates), tuple(candidates), container, groups)
    return replace(dataset, target=target).with_user_frame(user_frame)


def _handle_gaps(draft: Draft, options: TableOptions) -> None:
    incomplete = np.zeros(len(draft.rows), bool)
    for name, feature in draft.features.items():
        gaps = pd.isna(feature.values)
        if options.missing == "drop":
            incomplete |= gaps
        elif amount := int(gaps.sum()):
            message = f"'{name}' has {count(amount, 'missing cell')}."
            draft.notes.repair("missing_cells", name, amount, message)
    draft.leave_out(incomplete, "incomplete_rows", None, "a missing feature (--missing drop)")


def _drop_duplicates(draft: Draft) -> None:
    """Rows that differ only in a column that is left out look the same to a model."""
    arrays = [feature.values for feature in draft.features.values()]
    arrays += [
        draft.arrays[key] for key in ("target", "group", "time", WEIGHTS) if key in draft.arrays
    ]
    frame = feature_frame({str(at): values for at, values in enumerate(arrays)}, len(draft.rows))
    repeated = frame.duplicated().to_numpy()
    draft.leave_out(repeated, "duplicate_rows", None, "an earlier twin (--duplicates drop)")


def _check_remains(draft: Draft) -> None:
    table = draft.table
    if len(draft.rows) < len(table):
        for name, feature in list(draft.features.items()):
            if why := why_useless(feature.values):
                draft.notes.dropped[name] = why
                del draft.features[name]
    if table.appended and len(draft.rows):
        start, second = table.appended
        if not draft.rows[0] < start <= draft.rows[-1]:
            raise InputError(
                f"No row of {second if draft.rows[0] < start else table.name} can be used. "
                f"Check that it has values of '{draft.target}' and rows of its own."
            )
