"""A small, seeded run of the calibration study."""

import pandas as pd
import pytest

from benchmarks.calibration import Cell, study, summarise
from evalcore.statistics import held_out

SCENARIOS = ("balanced", "5% positives", "near-perfect", "multiclass", "grouped", "regression")


def figures(scenarios):
    return summarise(pd.concat(study(Cell("auto", name, 100, "linear"), 25) for name in scenarios))


@pytest.mark.slow
def test_intervals_cover_without_being_needlessly_wide_and_ties_stay_unclear():
    cells = figures(SCENARIOS)
    assert 92 <= cells.coverage.mean() <= 99
    assert cells.groupby("scenario").coverage.mean().min() >= 88
    assert cells.width.median() <= 1.5
    assert cells.clear.mean() <= 8


@pytest.mark.slow
def test_the_study_catches_an_uncorrected_t(monkeypatch):
    monkeypatch.setattr(held_out, "corrected_se", lambda spread, splits, _: spread / splits**0.5)
    assert figures(["balanced"]).clear.mean() > 25
