"""One table through the product's own splits, intervals, tests and choice."""

from collections.abc import Sequence

import numpy as np
import sklearn

from benchmarks.learners import LEARNERS
from benchmarks.scenarios import Draw
from evalcore.core.arrays import Array
from evalcore.core.predictions import BASELINE
from evalcore.resampling.design import Design
from evalcore.resampling.methods import make_design, repeated
from evalcore.resampling.options import SplitOptions
from evalcore.statistics.baseline import guess_proof, with_baseline
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions
from evalcore.statistics.leaderboard import Leaderboard, rank_models

METHODS = {
    "auto": ("auto", {}),
    "10-fold": ("kfold", {}),
    "3-fold": ("kfold", {"folds": 3}),
    "holdout": ("holdout", {}),
    "holdout x 10": ("holdout", {"repeats": 10}),
    "leave-one-out": ("leave_one_out", {}),
    "bootstrap": ("bootstrap", {"repeats": 50}),
    "time series": ("time_series", {}),
}


def entrants(learners: str) -> dict[str, tuple[str, int]]:
    """Each model's learner and block of features. One learner gives two equally good models."""
    if "+" in learners:
        return {name: (name, -1) for name in learners.split("+")}
    return {"a": (learners, 0), "b": (learners, 1)}


def outputs(learner: str, x: Array, y: Array, k: int, pairs: Sequence) -> list[Array]:
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        return [LEARNERS[learner](x[train], y[train], k)(x[test]) for train, test in pairs]


class Trial:
    def __init__(self, draw: Draw, method: str, learners: str, seed: int) -> None:
        name, settings = METHODS[method]
        self.draw, self.dataset, self.entrants = draw, draw.dataset(), entrants(learners)
        self.options = SplitOptions(seed=seed, **settings)
        self.models = {name: SplitPredictions([]) for name in self.entrants}
        self._fit(make_design(self.dataset, name, self.options), 0)

    def rank_models(self, names: Sequence[str]) -> Leaderboard:
        """The first metric ranks. Repeats are added as the flow adds them."""
        while self.design.more_repeats and not self._appraise(names[:1]).settled:
            self._fit(repeated(self.dataset, self.design, self.options), len(self.design.splits))
        return self._appraise(names)

    def _fit(self, design: Design, done: int) -> None:
        draw, every = self.draw, self.dataset.rows
        pairs = [(split.train, split.test) for split in design.splits[done:]]
        pairs += [(every, every)] * (design.family == "bootstrap")
        for name, (learner, block) in self.entrants.items():
            made = outputs(learner, draw.blocks[block], draw.y, len(draw.target.classes), pairs)
            parts = [draw.predictions(o, rows) for o, (_, rows) in zip(made, pairs, strict=True)]
            apparent = parts.pop() if design.family == "bootstrap" else None
            self.models[name] = SplitPredictions([*self.models[name].parts, *parts], apparent)
        self.design = design

    def _appraise(self, names: Sequence[str]) -> Leaderboard:
        metrics = [self.dataset.target.kind.scoring.metrics[name] for name in names]
        models = self.models | {BASELINE: next(iter(self.models.values()))}  # answered below
        held_out = HeldOutSet.of(self.dataset, self.design, models, self.options.seed)
        held_out = with_baseline(held_out, metrics[0])
        wanted = list(dict.fromkeys([*metrics, guess_proof(metrics[0], held_out) or metrics[0]]))
        simplicity = {BASELINE: -1} | {n: i * (n in LEARNERS) for i, n in enumerate(self.entrants)}
        return rank_models(held_out, None, wanted, metrics[:1], simplicity)


def unseen(draw: Draw, fresh: Draw, learner: str, block: int) -> Array:
    """What the model that is fitted on all of the table says of fresh rows."""
    fitted = LEARNERS[learner](draw.blocks[block], draw.y, len(draw.target.classes))
    return np.asarray(fitted(fresh.blocks[block]))
