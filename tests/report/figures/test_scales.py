from evalcore.formats.scores import Score
from evalcore.report.figures.scales import window


def test_a_tiny_gap_between_scores_without_intervals_stays_tiny():
    start, end = window([Score(value=value) for value in (2.773, 2.774, 3.384, 7.834)])
    assert (2.774 - 2.773) / (end - start) < 0.01
    assert start < 2.773 and 3.384 < end < 7.834
