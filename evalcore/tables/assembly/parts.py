"""What models that are never trained need: logged columns, unlabelled rows and a reference."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.core.arrays import Array
from evalcore.core.dataset import ColumnType, Dataset, RowSet, RowSetName, UserFrame
from evalcore.core.errors import InputError
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.core.target import ProblemName, Target
from evalcore.core.wording import quoted
from evalcore.problems.classification.direction import (
    earliest,
    favoured_class,
    is_guess,
    other_class,
)
from evalcore.tables.assembly import logged
from evalcore.tables.assembly.as_written import every_column
from evalcore.tables.assembly.compared import compared_columns
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.lagged import lag_baseline
from evalcore.tables.assembly.logged import Logged
from evalcore.tables.assembly.outcome import make_target, read_outcome
from evalcore.tables.assembly.weights_and_costs import (
    context_so_far,
    read_weights_and_costs,
    segments_of,
)
from evalcore.tables.cells.frames import Frames, stacked
from evalcore.tables.cells.levels import matcher
from evalcore.tables.cells.notes import Notes
from evalcore.tables.cells.table import Table, column_named, match_name
from evalcore.tables.columns.roles import read_clock, read_times
from evalcore.tables.files.reading import read_table
from evalcore.tables.options import OutcomeOptions

EarlierPositive = Callable[[Target], str | None]  # the class that scores were for in earlier runs


@dataclass(frozen=True)
class FixedModels:
    columns: Mapping[str, str] = field(default_factory=dict)  # of each logged model
    fitted: Sequence[Target | None] = ()  # what each fitted model predicts, where it tells
    only: bool = False  # whether no model is trained
    earlier_positive: EarlierPositive | None = None

    def __bool__(self) -> bool:
        return bool(self.columns or self.fitted or self.only)


class Parts:
    """Its methods are called in order, as the labelled rows become a Dataset."""

    def __init__(self, options: OutcomeOptions, frames: Frames, fixed: FixedModels) -> None:
        self._options, self._frames, self._fixed = options, frames, fixed
        self.types: Mapping[str, ColumnType] = {}
        self._told = [target for target in fixed.fitted if target]
        self._models: dict[str, Logged] = {}
        self._clock: Array | None = None
        self._scores_chose = False
        self._names: list[str] = []
        self._whole: Draft | None = None
        self._reference: Draft | None = None
        self.labels: list[str] | None = None  # None for a numeric target

    def find_target(self, table: Table, wanted: str) -> str:
        """Tonight's table may lack it, where the reference or a saved model knows the name."""
        known = [target.name for target in self._told]
        if location := self._options.reference_data:
            own = self._options.model_copy(update={"data": location, "query": None})
            reference = read_table(own, wanted, self._frames.reference)
            self._reference = Draft(reference, own, match_name(wanted, reference.columns) or "")
            known.append(self._reference.target)
        if self._fixed.only and wanted in known and not column_named(wanted, list(table.columns)):
            table.columns[wanted] = pa.chunked_array([pa.nulls(len(table), pa.string())])
        return table.find(wanted)

    def read_outcome(self, draft: Draft, problem: ProblemName | None) -> None:
        if self._fixed or self._reference or self._options.baseline:
            self._whole = draft.aside()
        self._names = list(draft.table.columns)
        if time := self._options.time:
            self._clock = read_clock(draft.source(draft.table.find(time)))
        source, kind = draft.source(draft.target), self.types.get(draft.target)
        problem = problem or next((target.problem for target in self._told), None)
        earlier = self._reference_outcome(problem, kind)
        if isinstance(earlier, np.ndarray):
            problem = "regression"
        outcome = read_outcome(source, problem, kind)
        can_run = self._fixed.only or pd.notna(outcome).any()
        draft.require_target(outcome, keep_unlabelled=bool(self._fixed) and can_run)
        draft.read_roles()
        read_weights_and_costs(draft, self.types)
        if isinstance(outcome, pd.Categorical):
            self.labels = outcome.categories.tolist()
            for target in self._told:
                self._add_labels(target.classes)
            if len(self.labels) < 2 and isinstance(earlier, pd.Categorical):
                self._add_labels(earlier.categories.tolist())
            named = self._options.positive if self._fixed.only else None
            if named and len(self.labels) == 1 and matcher(self.labels)(named.strip()) is None:
                self.labels.append(named.strip())  # a quiet night has no positive row

    def read_logged(self, draft: Draft, models: Mapping[str, Logged], required: bool) -> None:
        logged.read_logged(draft, models, self.labels, required)
        self._models = dict(models)
        for model in models.values():
            draft.notes.dropped |= dict.fromkeys(model.columns, "a model's predictions")
        if (baseline := self._options.baseline) and baseline.column:
            own = {BASELINE: logged.find_logged(draft, baseline.column, self.labels)}
            logged.read_logged(draft, own, self.labels, required=False)
            self._models |= own

    def make_target(self, draft: Draft) -> tuple[Target, Array]:
        values, options = draft.arrays["target"], self._options
        more: tuple[str, ...] = ()
        if self.labels is not None:
            more = logged.classes_spoken_of(draft, self._models, self.labels)
            more += tuple(self.labels) if self._fixed else ()
            if self._fixed.only and len(set(more)) == 1:
                more += other_class(more[0], is_positive=options.positive is not None)
            match = matcher(self.labels)
            saved = (t.classes[t.positive] for t in self._told if t.positive is not None)
            own = next((label for label in saved if match(label) is not None), None)
            if options.positive is None and len(self.labels) == 2:
                own = own or self._class_of_the_scores(draft, more)
                options = options.model_copy(update={"positive": own})
        target, y = make_target(draft.target, values, options, draft.notes, more)
        weight = options.weight and column_named(options.weight, self._names)
        return replace(target, weight=weight), y

    def finish(self, draft: Draft, target: Target, y: Array, offered: Sequence[str]) -> Dataset:
        found = {
            name: logged.logged_predictions(draft, name, model, target)
            for name, model in self._models.items()
        }
        earlier = self._reference.table.columns if self._reference else ()
        if gone := [name for name in earlier if not match_name(name, self._names)]:
            draft.notes.decide(f"`reference_data` has {quoted(gone)}, which the table lacks.")
        dataset = draft.finish(target, y).with_roles(clock=self._clock, segments=segments_of(draft))
        dataset = dataset.with_notes(
            offered=tuple(offered),
            positive_was_named=self._options.positive is not None,
            scores_chose_positive=self._scores_chose,
        )
        given = {
            name: dataset.outcomes(predictions.rows).with_outputs_of(predictions)
            for name, predictions in found.items()
        }
        if not (whole := self._whole):
            return dataset
        time = self._options.time and whole.table.find(self._options.time)
        times = read_times(whole.source(time)) if time else None
        if (baseline := self._options.baseline) and baseline.lag:
            given[BASELINE], steps = lag_baseline(whole, times, dataset)
            dataset = dataset.with_notes(
                decisions=(*dataset.notes.decisions, *filter(None, [steps]))
            )
        now = before = None
        if self._reference or (len(draft.unlabelled) and target.classes):
            now, before = compared_columns(whole, self._reference, offered, self.types)
        frames = [f for f in (self._frames.data, self._frames.test) if f is not None]
        columns = self._columns(whole, frames if len(frames) > bool(draft.table.appended) else [])

        def part(
            own: Draft, predictions: Mapping[str, Predictions], all_: UserFrame | None
        ) -> RowSet:
            compared = before if own is self._reference else now
            return RowSet(
                own.rows,
                predictions,
                None if times is None or own is self._reference else times[own.rows],
                all_ and replace(all_, features=all_.features.take(own.rows)),
                None if compared is None else compared.take(own.rows),
            )

        parts: dict[RowSetName, RowSet] = {
            "labelled": part(whole.aside(dataset.rows), given, columns)
        }
        if len(draft.unlabelled):
            own = whole.aside(draft.unlabelled)
            waiting = part(own, self._logged_in(own, given), columns)
            parts["unlabelled"] = replace(waiting, context=context_so_far(own))
        if own := self._reference:  # type: ignore[assignment]
            frame = self._frames.reference
            its_columns = self._columns(own, [] if frame is None else [frame])
            parts["reference"] = part(own, self._logged_in(own, given), its_columns)
        return replace(dataset, row_sets=parts)

    def _class_of_the_scores(self, draft: Draft, more: tuple[str, ...]) -> str | None:
        """In place of a guess. The oldest evidence decides, so a model that goes bad stays bad."""
        scores = logged.score_columns(draft, self._models)
        if not (scores and is_guess(self.labels or ())):
            return None
        guess, y = make_target(draft.target, draft.arrays["target"], self._options, Notes(), more)
        self._scores_chose = True
        if label := self._fixed.earlier_positive and self._fixed.earlier_positive(guess):
            draft.notes.decide(
                f"The positive class is '{label}', which the scores of earlier runs were for. "
                "Override with --positive."
            )
            return label
        samples = {"`reference_data`": self._reference_scores(guess)}
        if len(times := draft.arrays.get("time", ())):
            samples["the earliest rows"] = scores, np.where(earliest(times), y, -1)
        for where, sample in (samples | {"this table": (scores, y)}).items():
            if (favoured := favoured_class(*sample)) is not None:
                draft.notes.decide(
                    f"The positive class is '{guess.classes[favoured]}', which higher scores go "
                    f"with in {where}. Override with --positive."
                )
                return guess.classes[favoured]
        return None

    def _reference_scores(self, target: Target) -> tuple[dict[str, Array], Array]:
        if not (self._reference and self._reference.target):
            return {}, np.empty(0)
        own = self._reference.aside()
        for name, model in self._models.items():
            if model.form == "scores" and model.columns[0] in own.table.columns:
                with suppress(InputError):  # it is raised when drift reads the column
                    logged.read_logged(own, {name: model}, self.labels, required=False)
        truth = read_outcome(own.source(own.target), "binary")
        places = [*map(matcher(target.classes), truth.categories), None]
        y = np.array([-1 if at is None else at for at in places])[truth.codes]
        return logged.score_columns(own, self._models), y

    def _reference_outcome(self, problem: ProblemName | None, kind: ColumnType | None) -> object:
        """A few labels, or none, do not show what kind of problem this is."""
        reference = self._reference
        if not (self._fixed.only and reference and reference.target):
            return None
        return read_outcome(reference.source(reference.target), problem, kind)

    def _add_labels(self, more: Sequence[str]) -> None:
        """A night may lack a class. Labels that have nothing in common are another matter."""
        assert self.labels is not None
        match = matcher(more)
        met = [match(label) for label in self.labels]
        if None not in met:
            self.labels += [label for at, label in enumerate(more) if at not in met]

    def _logged_in(self, own: Draft, like: Mapping[str, Predictions]) -> dict[str, Predictions]:
        found = {}
        for name, model in self._models.items():
            if name != BASELINE and all(column in own.table.columns for column in model.columns):
                try:
                    logged.read_logged(own, {name: model}, self.labels, required=False)
                except InputError:
                    if own is self._reference:
                        raise
                    continue  # as on a line of totals, which has no label either
                target = like[name].target
                found[name] = logged.logged_predictions(own, name, model, target, like[name])
        return found

    def _columns(self, whole: Draft, frames: Sequence[pd.DataFrame]) -> UserFrame | None:
        if not self._fixed.fitted:
            return None
        names = tuple(whole.table.columns)
        if not frames:
            untyped = frozenset(names if whole.table.separator else ()).difference(self.types)
            return UserFrame(every_column(whole, self.types), names, "pandas", None, untyped)
        first, *others = frames
        frame = stacked([first, *(other.reindex(columns=first.columns) for other in others)])
        return UserFrame(frame, names[: frame.shape[1]], self._frames.container)
