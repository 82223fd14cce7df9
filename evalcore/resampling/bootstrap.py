"""The bootstrap: train on a draw with replacement, and test on the rows that it missed."""

from collections.abc import Iterator

import numpy as np

from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.splits import Split
from evalcore.resampling.design import Design, check_count
from evalcore.resampling.options import SplitOptions
from evalcore.resampling.units import Units


def bootstrap(dataset: Dataset, options: SplitOptions) -> Design:
    resamples = options.repeats or 100
    check_count(resamples, say("This bootstrap"), say("Lower `repeats`."))
    splits = tuple(resample(dataset, Units.among(dataset), resamples, options))
    description = say("the .632+ bootstrap, with {n:,} resamples", n=resamples)
    return Design(description, "bootstrap", splits)


def resample(dataset: Dataset, units: Units, times: int, options: SplitOptions) -> Iterator[Split]:
    strata = units.strata(dataset, 2, bool(options.stratify))
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    random = np.random.RandomState(options.seed)
    for repeat in range(times):
        drawn = np.concatenate([random.choice(own, len(own)) for own in members])
        copies = np.bincount(drawn, minlength=len(units))[units.of_row]
        yield Split(units.rows[copies == 0], np.repeat(units.rows, copies), repeat)
