"""The bootstrap: train on a draw with replacement, and test on the rows that it missed."""

import numpy as np

from evalcore.records import Dataset, Split
from evalcore.resampling.design import Design, check_count
from evalcore.resampling.options import SplitOptions
from evalcore.resampling.units import Units


def bootstrap(dataset: Dataset, options: SplitOptions) -> Design:
    resamples = options.repeats or 100
    check_count(resamples, "This bootstrap", "Lower `repeats`.")
    units = Units.among(dataset)
    strata = units.strata(dataset, 2, bool(options.stratify))
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    random = np.random.RandomState(options.seed)
    splits = []
    for repeat in range(resamples):
        drawn = np.concatenate([random.choice(own, len(own)) for own in members])
        copies = np.bincount(drawn, minlength=len(units))[units.of_row]
        splits.append(Split(units.rows[copies == 0], np.repeat(units.rows, copies), repeat))
    return Design(f"the .632+ bootstrap, with {resamples:,} resamples", "bootstrap", tuple(splits))
