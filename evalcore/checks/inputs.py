"""What was done to the user's own model, and what it made of its columns."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.wording import quoted
from evalcore.fitting.inputs import columns_of
from evalcore.models.anatomy import selectors_of


def refitted(facts: RunFacts) -> Iterator[Finding]:
    for name, fits in facts.fits.items():
        if fits.model.was_fitted:
            yield Finding(
                "refitted",
                "warning",
                (),
                say(
                    "{model} was already fitted. It was fitted afresh on each split, so the scores "
                    "are those of its settings, and say nothing of what it had learnt.",
                    model=name,
                ),
                say(
                    "To score it as it is, give it as {{'fitted': model}}, on rows that it has "
                    "not seen."
                ),
            )


def weights_unused(facts: RunFacts) -> Iterator[Finding]:
    for name, fits in facts.fits.items():
        if fits.model.unweighted:
            yield Finding(
                "weights_unused",
                "warning",
                (str(facts.dataset.target.weight),),
                say(
                    "{model} cannot take weights, so it was fitted as if all rows counted alike. "
                    "Its scores are weighted all the same.",
                    model=name,
                ),
                say("Use an estimator whose `fit` has `sample_weight`, with no sampler before it."),
            )


def unused_columns(facts: RunFacts) -> Iterator[Finding]:
    for name, fits in facts.fits.items():
        dropped = set.intersection(*(set(fit.result.unused) for fit in fits.of("fold")))
        if unused := [
            column for column in columns_of(fits.model, facts.dataset) if column in dropped
        ]:
            yield Finding(
                "unused_columns",
                # A list of names leaves columns out on purpose more often than a selector does.
                "warning" if selectors_of(fits.model.estimator) else "info",
                tuple(unused),
                say(
                    "{model} never uses {columns}: its column transformer selects none of them.",
                    model=name,
                    columns=quoted(unused),
                ),
                say("If that is not meant, widen the selection, or set remainder='passthrough'."),
            )


def identifiers_given(facts: RunFacts) -> Iterator[Finding]:
    left_out = [
        name
        for found in facts.dataset.notes.findings
        if found.code == "identifier"
        for name in found.columns
    ]
    for name, fits in facts.fits.items():
        used = set(columns_of(fits.model, facts.dataset)) - set(fits.of("fold")[0].result.unused)
        given = [column for column in left_out if column in used]
        if leaking := [column for column in given if _orders_the_target(facts.dataset, column)]:
            yield Finding(
                "target_leak",
                "serious",
                tuple(leaking),
                say(
                    "{model} gets {columns}, which numbers the rows in an order that gives "
                    "'{target}' away.",
                    model=name,
                    columns=quoted(leaking),
                    target=facts.dataset.target.name,
                ),
                say("Leave it out with `drop`."),
            )
        elif given:
            yield Finding(
                "identifier",
                "warning",
                tuple(given),
                say(
                    "{model} gets the table as given, and so also {columns}, which names or "
                    "numbers the rows. It can only memorise that, or learn the rows' order.",
                    model=name,
                    columns=quoted(given),
                ),
                say("Leave it out with `drop`."),
            )


def _orders_the_target(dataset: Dataset, column: str) -> bool:
    """As in a file that was sorted by class and then numbered."""
    assert dataset.raw.user_frame
    numbers = dataset.raw.user_frame.features.iloc[:, dataset.raw.user_frame.names.index(column)]
    if numbers.dtype.kind not in "iuf" or dataset.roles.times is not None:
        return False
    y = pd.DataFrame(dataset.y[np.argsort(numbers.to_numpy(float, na_value=np.nan))]).rank()
    return any(y[part].autocorr() > max(0.3, 4 / np.sqrt(len(y))) for part in y)


def unfamiliar_values(facts: RunFacts) -> Iterator[Finding]:
    for name, found in facts.experiment.unfamiliar.items() if facts.experiment else ():
        for cells in found:
            yield Finding(
                "unfamiliar_values",
                "warning" if cells.notable else "info",
                (cells.column,),
                cells.sentence(name),
                say(
                    "If only the spelling has changed, write the column as it was. Otherwise train "
                    "the model again, on rows that have these values."
                ),
                (name,),
            )


CHECKS_WITHOUT_LABELS = (Check(("unfamiliar_values",), unfamiliar_values),)
CHECKS = (
    *CHECKS_WITHOUT_LABELS,
    Check(("refitted",), refitted),
    Check(("weights_unused",), weights_unused),
    Check(("unused_columns",), unused_columns),
    Check((), identifiers_given),
)
