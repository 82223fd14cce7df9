"""Which kind of problem a table poses, and which keys go with it."""

import numpy as np
import pytest

from evalcore.core.errors import InputError
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.reading import Reading, Truth
from evalcore.core.seam.registry import PROBLEMS
from evalcore.core.target import Target

TABLE = {"x": [1, 5, 2, 8], "y": [0.5, 1.5, None, 4.0], "shop": list("abab")}


class PairReading(Reading):
    def is_posed_by(self, options):
        return bool(options.series)

    def truth(self, draft, clues):
        values = draft.source(draft.target).cells.to_numpy()
        return np.column_stack([values, -values])

    def target(self, draft, clues, logged):
        return Truth(Target(draft.target, "pair"), draft.truth)


@pytest.mark.parametrize("keys", [{"problem": "pair"}, {"series": "shop"}])
def test_a_later_kind_is_named_or_posed_by_a_key(load, monkeypatch, keys):
    monkeypatch.setitem(PROBLEMS, "pair", Problem("pair", {"reading": PairReading}))
    dataset = load(TABLE, duplicates="drop", **keys)
    assert (dataset.target.problem, dataset.y.shape) == ("pair", (3, 2))
    assert load(TABLE).target.problem == "regression"


@pytest.mark.parametrize("keys", [{"positive": "4"}, {"costs": {"fp": 1, "fn": "x"}}])
def test_a_key_of_another_kind_is_refused(load, keys):
    with pytest.raises(InputError, match=f"regression. Leave out `{min(keys)}`"):
        load(TABLE, **keys)
