"""What is done about a table's structure: act on strong evidence, and ask where it is weaker."""

import re

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding, Setting, Unsettled
from evalcore.core.options import NO_COLUMN
from evalcore.core.seam.registry import offered_columns
from evalcore.models.catalog import all_short_names
from evalcore.resampling.methods import make_design
from evalcore.resampling.options import SplitOptions
from evalcore.spec.model import Spec
from evalcore.structure import arranging, telling
from evalcore.structure.copies import Copies, find_copies
from evalcore.structure.leaks import about_leaks, find_leaks
from evalcore.structure.shapes import Shapes
from evalcore.structure.subjects import Subjects, find_subjects
from evalcore.structure.times import Timeline, find_time, follows_the_file
from evalcore.tables.assembly.lagged import along_found_time
from evalcore.tables.cells.table import match_name

_FEWEST_ROWS = 20
_LOADING = re.compile(r"(?i)load|ingest|import|export|extract|etl|insert|scrape|crawl|导入|入库")
_SPLITTING = ("method", *(key for key in SplitOptions.model_fields if key != "seed"))

FINDING_CODES = ("repeated_subjects", "duplicate_rows", "conflicting_labels", "target_leak")

Lead = Subjects | Timeline


def study(spec: Spec, dataset: Dataset) -> Dataset:
    """The table as it must be split, with what was decided and what only the user can know."""
    if not spec.trains and len(dataset) < _FEWEST_ROWS:
        return dataset.with_roles(spare_columns={})
    if not (splitting := dataset.target.kind.splitting).signal(dataset.y[:1]):
        dataset = _deciding(dataset, splitting.not_searched)
    elif spec.trains:
        dataset = _with_ties(spec, dataset)
    else:
        dataset = _with_subjects_to_resample(spec, dataset)
    needed = offered_columns(dataset.notes.findings)
    spare = {name: own for name, own in dataset.roles.spare_columns.items() if name in needed}
    return _with_leaks(spec, dataset).with_roles(spare_columns=spare)


def varied(
    spec: Spec, as_read: Dataset, studied: Dataset, setting: Setting
) -> tuple[Spec, Dataset]:
    """The run as it would be with one of its `alternatives`."""
    if "drop" in setting:
        return spec, arranging.without(studied, setting["drop"], say("listed in drop"))
    spec, dataset = _arranged(spec, as_read, setting)
    dataset = _with_copies(spec, dataset, find_copies(as_read, Shapes(as_read)))
    return spec, dataset.with_roles(spare_columns={})


def _with_ties(spec: Spec, dataset: Dataset) -> Dataset:
    """What ties rows together: copies, subjects and time."""
    shapes = Shapes(dataset)
    copies = find_copies(dataset, shapes)
    dataset = _with_copies(spec, dataset, copies)
    if len(dataset) >= _FEWEST_ROWS and _is_shuffled(spec, dataset):
        dataset = _with_subjects_or_time(spec, dataset, shapes)
    findings = telling.about_copies(dataset, copies, spec.duplicates == "keep") if copies else ()
    return dataset.with_notes(findings=(*dataset.notes.findings, *findings))


def _with_subjects_to_resample(spec: Spec, dataset: Dataset) -> Dataset:
    """Where nothing is trained, no split can flatter. But a subject's rows go wrong together."""
    if spec.group is not None or not (subjects := find_subjects(dataset, Shapes(dataset))):
        return dataset
    every_row_alike = _is_shuffled(spec, dataset) and not spec.test_size
    if subjects.sure and every_row_alike:
        dataset = arranging.by_subject(dataset, subjects.column, as_feature=True)
        return _deciding(dataset, telling.resampled(subjects))
    if not (every_row_alike or subjects.individuals):
        return dataset
    question = Unsettled("group", (subjects.column,))
    return _asking(spec, dataset, telling.question(subjects), question, {})


def _with_leaks(spec: Spec, dataset: Dataset) -> Dataset:
    if (leaks := find_leaks(dataset, spec.trains)) is None:
        return _deciding(dataset, telling.NO_SEARCH_FOR_LEAKS)
    if not leaks:
        return dataset
    columns = (finding := about_leaks(leaks, dataset)).columns
    features = [name for name in columns if name in dataset.types]
    setting = {"drop": features} if spec.trains and 0 < len(features) < len(dataset.types) else {}
    return _asking(spec, dataset, finding, Unsettled("drop", columns), setting)


def _deciding(dataset: Dataset, decision: Message | None) -> Dataset:
    told = dataset.notes.decisions
    return dataset.with_notes(decisions=(*told, decision) if decision else told)


def _with_copies(spec: Spec, dataset: Dataset, copies: Copies | None) -> Dataset:
    """A row that recurs at a later time will do so in use too, unless it was only loaded again."""
    timed = dataset.roles.times is not None or spec.method == "time_series"
    recur = timed and not _LOADING.search(dataset.roles.time_column or "")
    if not copies or recur or spec.duplicates == "keep":
        return dataset
    return arranging.with_copies(dataset, copies.original)


def _is_shuffled(spec: Spec, dataset: Dataset) -> bool:
    """Test rows that the user picked, or an order that they named, are theirs to answer for."""
    picked = dataset.roles.folds is not None or dataset.roles.in_test_file is not None
    timed = dataset.roles.times is not None or spec.method == "time_series"
    splitter = getattr(spec.cv, "splitter", spec.cv)
    name = splitter if isinstance(splitter, str) else type(splitter).__name__
    blind = spec.cv is None or isinstance(spec.cv, int) or re.search("KFold|ShuffleSplit", name)
    return bool(blind) and not (picked or timed)


def _with_subjects_or_time(spec: Spec, dataset: Dataset, shapes: Shapes) -> Dataset:
    if spec.group == spec.time == NO_COLUMN:
        return dataset
    # Both are sought even if one is `none`, so that the other does not then take its place.
    subjects = None if spec.group else find_subjects(dataset, shapes)
    timeline = find_time(dataset, shapes)
    leads: list[Lead] = [lead for lead in (subjects, timeline) if lead]
    if subjects and timeline and _follows_known_series(subjects, timeline):
        leads.reverse()
    first = next((lead for lead in leads if lead.sure), None)
    leads = [lead for lead in leads if getattr(spec, lead.key) is None]
    as_read = dataset
    if first in leads and not spec.group and _can_split(spec, dataset, {first.key: first.column}):
        dataset = _acting_on(first, spec, dataset)
        by_year = isinstance(first, Timeline) and not first.dated  # a panel, and hardly a forecast
        leads = [lead for lead in leads if lead is not first and (lead.sure or by_year)]
    for lead in leads:
        setting = _usable(spec, as_read, {lead.key: lead.column})
        question = Unsettled(lead.key, (lead.column,))
        dataset = _asking(spec, dataset, telling.question(lead), question, setting)
    untouched = not (subjects or timeline) and spec.group is None and spec.time is None
    if untouched and follows_the_file(dataset, shapes):
        setting = _usable(spec, dataset, {"method": "time_series"})
        dataset = _asking(spec, dataset, telling.FILE_ORDER, Unsettled("time", ()), setting)
    return dataset


def _follows_known_series(subjects: Subjects, timeline: Timeline) -> bool:
    long = timeline.steps >= (20 if timeline.dated else subjects.count)
    return long and not subjects.individuals


def _acting_on(lead: Lead, spec: Spec, dataset: Dataset) -> Dataset:
    dataset = _arranged(spec, dataset, {lead.key: lead.column})[1]
    dataset = dataset.with_roles(series=lead.series if isinstance(lead, Timeline) else ())
    dataset = dataset.with_notes(alternatives=(*dataset.notes.alternatives, {lead.key: "none"}))
    dataset = _deciding(dataset, telling.decision(lead))
    return along_found_time(dataset, spec)


def _asking(
    spec: Spec, dataset: Dataset, finding: Finding, question: Unsettled, setting: Setting
) -> Dataset:
    dataset = dataset.with_notes(findings=(*dataset.notes.findings, finding))
    if finding.code in spec.mute:
        return dataset
    alternatives = (*dataset.notes.alternatives, setting) if setting else dataset.notes.alternatives
    return dataset.with_notes(
        unsettled=(*dataset.notes.unsettled, question), alternatives=alternatives
    )


def _usable(spec: Spec, dataset: Dataset, setting: Setting) -> Setting:
    """With the user's way of splitting, or else with those keys of it put back. Or nothing."""
    defaults = {key: Spec.model_fields[key].default for key in _SPLITTING}
    back = {key: usual for key, usual in defaults.items() if getattr(spec, key) != usual}
    tried = setting, {**back, **setting}
    return next((own for own in tried if _can_split(spec, dataset, own)), {})


def _can_split(spec: Spec, dataset: Dataset, setting: Setting) -> bool:
    spec, dataset = _arranged(spec, dataset, setting)
    try:
        design = make_design(dataset, spec.method, spec, tune=spec.tune)
    except InputError:
        return False
    return spec.cv is None and (design.chronological or dataset.roles.times is None)


def _arranged(spec: Spec, dataset: Dataset, setting: Setting) -> tuple[Spec, Dataset]:
    for key, arrange in (("group", arranging.by_subject), ("time", arranging.by_time)):
        if (name := setting.get(key, "none")) != "none":
            dataset = arrange(dataset, name, as_feature=_is_expected(spec, name))
    return spec.model_copy(update={k: setting[k] for k in _SPLITTING if k in setting}), dataset


def _is_expected(spec: Spec, column: str) -> bool:
    """The user's own model may pick its columns by name or by place, so it keeps them all."""
    own = any(
        entry.steps or entry.features or entry.drop or entry.preprocess in ("raw", "none")
        for entry in spec.models.values()
    ) or any(
        not isinstance(given := name if entry.estimator is None else entry.estimator, str)
        or given not in all_short_names()
        for name, entry in spec.models.items()
        if not entry.untrained
    )
    return own or any(match_name(name, [column]) for name in (*spec.features, *spec.types))
