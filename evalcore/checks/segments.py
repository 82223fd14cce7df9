"""A model that serves some of the people or things in the table worse than others."""

from collections.abc import Iterator

from evalcore.analysis.segments import gap_in_words
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import say
from evalcore.core.notes import Finding


def segment_gap(facts: RunFacts) -> Iterator[Finding]:
    """A metric that only describes should differ where the truth does, so its gap is no fault."""
    if not facts.experiment:
        return
    metric_named = facts.experiment.measures.named
    gaps = [gap for gap in facts.gaps if gap.beyond_noise and not metric_named(gap.metric).neutral]
    for column in dict.fromkeys(gap.column for gap in gaps):
        gap = next(gap for gap in gaps if gap.column == column)
        told = gap_in_words(gap, facts.segments, metric_named(gap.metric).label)
        yield Finding(
            "segment_gap",
            "warning",
            (column,),
            told,
            say("Decide whether it is acceptable. A gate with `segment` and `max_gap` holds it."),
        )


CHECKS = (Check(("segment_gap",), segment_gap),)
