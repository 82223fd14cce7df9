"""A kind of problem may tell a run of another kind that its table poses this one."""

import pytest

from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.registry import PROBLEMS
from tests.problems.test_a_new_kind import BEARING, BearingReading, winds


class OfferingReading(BearingReading):
    offered_codes = ("compass",)

    def offer(self, draft, read_as):
        cells = len(draft.source("east").cells)
        return Finding("compass", "warning", (), say("{n}", n=cells), say("{n}", n=read_as.name))


@pytest.mark.parametrize(
    ("keys", "told"),
    [({}, [("60", "regression")]), ({"mute": "compass"}, []), ({"problem": "bearing"}, [])],
)
def test_only_other_kinds_are_told_and_a_dropped_column_is_seen(monkeypatch, run, keys, told):
    offering = Problem("bearing", {**BEARING.parts, "reading": OfferingReading})
    monkeypatch.setitem(PROBLEMS, "bearing", offering)
    found = run(winds(60), models="baseline", folds=2, repeats=1, drop="east", **keys).result
    assert [(f.message, f.remedy) for f in found.findings if f.code == "compass"] == told
