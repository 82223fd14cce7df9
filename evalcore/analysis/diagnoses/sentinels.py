"""Marks for missing, such as -999, which reach a user's own pipeline as they are written."""

from collections.abc import Iterator

from evalcore.analysis.diagnoses.case import Case, Check
from evalcore.fitting.inputs import columns_of
from evalcore.marked import are_marked
from evalcore.records import Finding
from evalcore.wording import quoted


def marks_given(case: Case) -> Iterator[Finding]:
    numbers = case.dataset.features.select_dtypes("float64")
    marked = numbers.columns[are_marked(numbers.to_numpy(float)).any(axis=0)]
    for name, fits in case.fits.items():
        if marked.empty or not fits.model.raw or fits.model.options.fitted:
            continue
        used = set(columns_of(fits.model, case.dataset)) - set(fits.of("fold")[0].result.unused)
        if given := [column for column in marked if column in used]:
            yield Finding(
                "sentinel_values",
                "warning",
                tuple(given),
                f"{name} gets the table as given, so the marks for missing in {quoted(given)} "
                "reach it as numbers.",
                "If it does not deal with them itself, give it an imputer for those marks.",
            )


CHECKS = (Check(("sentinel_values",), marks_given),)
