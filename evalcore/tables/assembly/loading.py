"""A table and its options become a Dataset."""

from dataclasses import replace

import pandas as pd

from evalcore.core.dataset import Container, Dataset, UserFrame
from evalcore.core.messages import say
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.reading import Clues, Reading
from evalcore.core.sparse_rows import MATRIX, packed_width
from evalcore.core.wording import quoted
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.feature_columns import no_features, read_features
from evalcore.tables.assembly.joining import join_files
from evalcore.tables.assembly.logged import logged_predictions, read_logged_models
from evalcore.tables.assembly.opening import Opened, open_tables
from evalcore.tables.assembly.posing import (
    kind_given,
    kind_guessed,
    note_offers,
    refuse_foreign_keys,
    refuse_several_targets,
)
from evalcore.tables.assembly.row_sets import with_row_sets
from evalcore.tables.assembly.spare_columns import SpareColumns
from evalcore.tables.assembly.weights_and_segments import read_segments, read_weights, segments_of
from evalcore.tables.cells.frames import Frames
from evalcore.tables.cells.table import Table, column_named, match_name
from evalcore.tables.columns.roles import read_clock
from evalcore.tables.options import TableOptions

FINDING_CODES = (
    "ambiguous_dates",
    "dirty_cells",
    "identifier",
    "label_spellings",
    "mixed_column",
    "sentinel_values",
    "unknown_ids",
    "unknown_label",
)


def load_dataset(
    options: TableOptions,
    frames: Frames | None = None,
    clues: Clues | None = None,
    table: Table | None = None,  # of `options.data`, if it has been read
) -> Dataset:
    """With a frame, `options.data` or `options.test_data` is only a label."""
    frames, clues = frames or Frames(), clues or Clues()
    opened = open_tables(options, frames, clues, table)
    draft, reference, names = opened.draft, opened.reference, list(opened.draft.table.columns)
    clues = replace(join_files(draft, clues), frames=frames.others)
    whole = draft.aside() if clues.has_untrained or reference or options.baseline else None
    clock = read_clock(draft.source(draft.table.find(options.time))) if options.time else None

    kind = kind_given(draft.options, clues)
    refuse_several_targets(draft, kind)
    clues = replace(
        clues, reference=reference, in_frame=opened.target_in_frames, kind_is_given=bool(kind)
    )
    kind = kind or kind_guessed(draft, clues)
    reading = kind.reading
    _read_all_but_features(draft, reading, clues)
    logged = read_logged_models(draft, reading, clues)
    note_offers(draft, kind)

    outputs = {c for n, own in logged.items() if n != BASELINE for c in own.columns} - opened.listed
    taken = {*draft.steering.values(), *outputs}
    offered = [name for name in opened.candidates if name in opened.listed or name not in taken]
    spare = SpareColumns(draft, {*draft.targets, *taken} - {options.id})
    read_features(draft, offered, opened.listed, for_slices=clues.only_logged)

    truth = reading.target(draft, clues, logged)
    target = replace(truth.target, weight=draft.steering.get("weight"), coverage=options.coverage)
    target = replace(target, columns=draft.targets) if draft.targets[1:] else target
    refuse_foreign_keys(options, clues, target.kind)
    if clues.trains and reading.needs_features and not draft.features:
        raise no_features(draft)
    answers = {name: logged_predictions(draft, name, own, target) for name, own in logged.items()}
    if reference and (gone := [n for n in reference.table.columns if not match_name(n, names)]):
        draft.notes.decide(
            say("`reference_data` has {columns}, which the table lacks.", columns=quoted(gone))
        )

    dataset = draft.finish(replace(truth, target=target), offered).with_roles(
        clock=clock, segments=segments_of(draft), spare_columns=spare.read(draft)
    )
    if whole:
        dataset = with_row_sets(dataset, whole, draft.unlabelled, logged, answers, clues, frames)
    return _with_user_frame(dataset, opened, frames.container)


def _read_all_but_features(draft: Draft, reading: Reading, clues: Clues) -> None:
    draft.require_truth(reading.truth(draft, clues), clues)
    draft.read_roles()
    read_weights(draft)
    draft.add_context(reading.context(draft, labelled=True))
    read_segments(draft)


def _with_user_frame(dataset: Dataset, opened: Opened, container: Container) -> Dataset:
    if not (opened.frames and len(dataset)):
        return dataset
    features, groups = opened.in_frames([*dataset.notes.offered]), None
    if len(dataset) < len(features):
        features = features.take(dataset.rows)
    if (written := opened.draft.options.group) and (
        group := column_named(written, opened.frames[0][1])
    ):
        groups = opened.in_frames([group]).iloc[dataset.rows, 0].to_numpy()
    if MATRIX in dataset.types and packed_width(features):
        dataset = _with_matrix(dataset, features)
    return dataset.with_user_frame(UserFrame(features, dataset.notes.offered, container, groups))


def _with_matrix(dataset: Dataset, given: pd.DataFrame) -> Dataset:
    """The rows of a sparse matrix take the place of their hashes."""
    decision = say(
        "The sparse matrix of {columns:,} columns is taken as one feature. Its columns are not "
        "searched for leaks, subjects, time, weak slices or drift. For that, give `X.toarray()`.",
        columns=packed_width(given),
    )
    features = dataset.features.assign(**{MATRIX: given[MATRIX].to_numpy()})
    dataset = replace(dataset, features=features, types={**dataset.types, MATRIX: "sparse"})
    return dataset.with_notes(decisions=(*dataset.notes.decisions, decision))
