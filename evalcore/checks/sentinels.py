"""Marks for missing, such as -999, which reach a user's own pipeline as they are written."""

from collections.abc import Iterator

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.marked import are_marked
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.wording import quoted
from evalcore.fitting.inputs import columns_of


def marks_given(facts: RunFacts) -> Iterator[Finding]:
    numbers = facts.dataset.features.select_dtypes("float64")
    marked = numbers.columns[are_marked(numbers.to_numpy(float)).any(axis=0)]
    for name, fits in facts.fits.items():
        if marked.empty or not fits.model.raw:
            continue
        used = set(columns_of(fits.model, facts.dataset)) - set(fits.of("fold")[0].result.unused)
        if given := [column for column in marked if column in used]:
            yield Finding(
                "sentinel_values",
                "warning",
                tuple(given),
                say(
                    "{model} gets the table as given, so the marks for missing in {columns} reach "
                    "it as numbers.",
                    model=name,
                    columns=quoted(given),
                ),
                say("If it does not deal with them itself, give it an imputer for those marks."),
            )


CHECKS = (Check(("sentinel_values",), marks_given),)
