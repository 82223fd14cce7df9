"""The figures of a kind of problem. A run is drawn with the shared ones, and then these."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence

    from evalcore.core.messages import Message
    from evalcore.formats.breakdowns import Gap
    from evalcore.report.figures.definition import Chart, Run


class Drawing:
    """All of it is optional: the shared figures need only the scores."""

    charts: Sequence[Chart] = ()  # its own, in the order that each section shows them
    main_charts: Sequence[Chart] = ()  # those that may stand for the run, the most telling first

    def spread_note(self, run: Run) -> Message | None:
        """Why the scores of single splits may not agree with the score of all."""
        return None

    def gap_to_draw(self, gaps: Sequence[Gap]) -> Gap:
        """Of one column's gaps, which come the surest first, the one whose metric is drawn."""
        return next((gap for gap in gaps if gap.beyond_noise), gaps[0])
