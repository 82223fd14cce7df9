"""Splits that go against an order in time. `structure/` finds what the user did not name."""

from collections.abc import Iterator

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import say
from evalcore.core.notes import Finding


def time_order(facts: RunFacts) -> Iterator[Finding]:
    if (order := facts.dataset.roles.times) is None or not (facts.design and facts.trains):
        return
    if any((order[s.train] > order[s.test].min()).any() for s in facts.design.all_splits[:50]):
        message = say("`time` is set, but the splits train on rows later than they test.")
        yield Finding("time_order", "serious", (), message, say("Use --method time_series."))


CHECKS = (Check(("time_order",), time_order),)
