"""Splits that go against an order in time. `structure/` finds what the user did not name."""

from collections.abc import Iterator

from evalcore.analysis.diagnoses.case import Case, Check
from evalcore.records import Finding


def time_order(case: Case) -> Iterator[Finding]:
    if (order := case.dataset.times) is None or not (case.design and case.trains):
        return
    if any(order[s.train].max() > order[s.test].min() for s in case.design.all_splits[:50]):
        message = "`time` is set, but the splits train on rows later than they test."
        yield Finding("time_order", "serious", (), message, "Use --method time_series.")


CHECKS = (Check(("time_order",), time_order),)
