"""The labelled, unlabelled and reference rows, as models that are never trained meet them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Container, Dataset, RowSet, RowSetName, UserFrame
from evalcore.core.errors import InputError
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.core.seam.reading import Clues, Logged
from evalcore.tables.assembly.as_written import every_column
from evalcore.tables.assembly.compared import compared_columns
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.lagged import lag_baseline
from evalcore.tables.assembly.logged import logged_predictions, read_logged
from evalcore.tables.assembly.weights_and_segments import weights_so_far
from evalcore.tables.cells.frames import Frames, stacked
from evalcore.tables.columns.roles import read_times


def with_row_sets(
    dataset: Dataset,
    whole: Draft,
    unlabelled: Array,
    models: Mapping[str, Logged],
    answers: Mapping[str, Predictions],
    clues: Clues,
    frames: Frames,
) -> Dataset:
    """`whole` has every row and cell of the table. `answers` are those of the labelled rows."""
    options, reference = whole.options, clues.reference
    logged = {n: dataset.truths(own.rows).with_outputs_of(own) for n, own in answers.items()}
    times = read_times(whole.source(whole.table.find(options.time))) if options.time else None
    if options.baseline and options.baseline.lag and not dataset.target.kind.reading.reads_lag:
        logged[BASELINE], steps = lag_baseline(whole, times, dataset)
        dataset = dataset.with_notes(decisions=(*dataset.notes.decisions, *filter(None, [steps])))
    now = before = columns = None
    if reference or len(unlabelled):
        now, before = compared_columns(whole, reference, dataset.notes.offered, whole.table.types)
    if clues.fitted:
        given = [frames.data, frames.test] if whole.table.appended else [frames.data]
        columns = _for_fitted_models(whole, given, frames.container)

    def of_the_table(rows: Array, own: Mapping[str, Predictions]) -> RowSet:
        return RowSet(
            rows,
            own,
            None if times is None else times[rows],
            columns and replace(columns, features=columns.features.take(rows)),
            None if now is None else now.take(rows),
        )

    row_sets: dict[RowSetName, RowSet] = {"labelled": of_the_table(dataset.rows, logged)}
    if len(unlabelled):
        waiting = whole.aside(unlabelled)
        own = _logged_in(waiting, models, logged, strict=False)
        context = dataset.target.kind.reading.context(waiting, labelled=False)
        row_sets["unlabelled"] = replace(
            of_the_table(unlabelled, own), context={**weights_so_far(waiting), **context}
        )
    if reference:
        own, its_columns = _logged_in(reference, models, logged, strict=True), None
        if clues.fitted:
            its_columns = _for_fitted_models(reference, [frames.reference], frames.container)
        row_sets["reference"] = RowSet(reference.rows, own, None, its_columns, before)
    return replace(dataset, row_sets=row_sets)


def _logged_in(
    draft: Draft, models: Mapping[str, Logged], like: Mapping[str, Predictions], strict: bool
) -> dict[str, Predictions]:
    found = {}
    for name, model in models.items():
        if name != BASELINE and all(column in draft.table.columns for column in model.columns):
            try:
                read_logged(draft, model)
            except InputError:
                if strict:
                    raise
                continue  # as on a line of totals, which has no label either
            found[name] = logged_predictions(draft, name, model, like[name].target, like[name])
    return found


def _for_fitted_models(
    whole: Draft, frames: Sequence[pd.DataFrame | None], container: Container
) -> UserFrame:
    """Every column: of the user's frames, if each part of the table came as one."""
    names, types = tuple(whole.table.columns), whole.table.types
    given = [frame for frame in frames if frame is not None]
    if len(given) < len(frames):
        untyped = frozenset(names if whole.table.separator else ()).difference(types)
        return UserFrame(every_column(whole, types), names, "pandas", None, untyped)
    first, *others = given
    frame = stacked([first, *(other.reindex(columns=first.columns) for other in others)])
    return UserFrame(frame, names[: frame.shape[1]], container)
