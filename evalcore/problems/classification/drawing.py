"""Which figures a classification has."""

from collections.abc import Sequence

from evalcore.core.messages import Message, say
from evalcore.core.seam.drawing import Drawing
from evalcore.formats.breakdowns import Gap
from evalcore.problems.classification.figures import (
    confusion,
    decisions,
    probabilities,
    shares,
    top,
)
from evalcore.report.figures.definition import Run

_MAIN = (probabilities.roc, confusion.confusion)


class BinaryDrawing(Drawing):
    charts = (
        shares.over_time,
        confusion.confusion,
        probabilities.roc,
        probabilities.precision_recall,
        probabilities.calibration,
        top.top_gains,
        decisions.cost,
        decisions.thresholds,
        decisions.gains,
        decisions.net_benefit,
        shares.class_shares,
    )
    main_charts = _MAIN

    def gap_to_draw(self, gaps: Sequence[Gap]) -> Gap:
        """A selection rate differs wherever the truth does, and would hide a gap in mistakes."""
        sure = (gap for gap in gaps if gap.beyond_noise and gap.metric != "selection_rate")
        return next(sure, gaps[0])


class MulticlassDrawing(Drawing):
    charts = (
        confusion.confusion,
        probabilities.roc,
        probabilities.precision_recall,
        probabilities.roc_by_class,
        probabilities.calibration,
        shares.class_shares,
    )
    main_charts = _MAIN

    def spread_note(self, run: Run) -> Message | None:
        if not any(0 in split.test for split in run.details.shares):
            return None
        return say(
            "Some splits hold no row of a rare class, so their dots leave it out. The score counts "
            "every class, and can lie below them all."
        )
