"""Columns that give the target away. The kind of problem knows what to try."""

from collections.abc import Sequence

from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.seam.splitting import Leak
from evalcore.core.wording import sentences


def find_leaks(dataset: Dataset) -> Sequence[Leak] | None:
    """None where the kind of problem has no search for them."""
    if len(dataset.types) < 2:  # with one feature, a close fit is the point of the table
        return ()
    return dataset.target.kind.splitting.leaks(dataset)


def about_leaks(leaks: Sequence[Leak]) -> Finding:
    columns: list[str] = []
    evidence = []
    for leak in leaks:
        if new := [name for name in leak.columns if name not in columns]:
            columns += new
            evidence.append(leak.evidence)
    remedy = say(
        "If that is only known after the outcome, leave it out with --drop. If it really is "
        "known beforehand, turn this finding off with --mute target_leak."
    )
    return Finding("target_leak", "serious", tuple(columns), sentences(*evidence[:3]), remedy)
