"""How far a column has moved: the largest change in any share of its values, and that in words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.analysis import distances
from evalcore.analysis.distances import Move
from evalcore.core.arrays import Array
from evalcore.core.disclosure import FEWEST_TO_SHOW, may_name, on_grid, round_step
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import percent
from evalcore.formats.changes import ColumnShift
from evalcore.tables.assembly.compared import Form

FALSE_ALARMS = 0.002  # of tables that have not moved, the share in which some column seems to have
_FEW_VALUES = 6  # up to here, testing each cut of a number is sharper than Kolmogorov's bound

# What a share is of.
ROWS, FILLED_CELLS, ROWS_MISSING = say("rows"), say("filled cells"), say("rows missing")


def column_shift(name: str, before: pd.Series, now: pd.Series, alarms: float) -> ColumnShift:
    return largest(name, moves_of(before, now, alarms))


def moves_of(before: pd.Series, now: pd.Series, alarms: float) -> list[Move]:
    """Both hold numbers, or both categories. Values are compared among the filled cells."""
    old, new = before.dropna(), now.dropna()
    moves = []
    if len(old) < len(before) or len(new) < len(now):
        alarms /= 2
        sizes = len(before) - len(old), len(before), len(now) - len(new), len(now)
        gaps = share_move(ROWS_MISSING, *sizes, alarms)
        if gaps.beyond_chance and not len(new):
            gaps = replace(gaps, distance=1.0).saying(
                say("the column had values, and is now empty")
            )
        elif gaps.beyond_chance and not len(old):
            gaps = replace(gaps, distance=1.0).saying(
                say("the column was empty, and now has values")
            )
        moves.append(gaps)
    if len(old) and len(new):
        compare = _of_numbers
        if isinstance(old.dtype, pd.CategoricalDtype):
            compare = _of_forms if isinstance(old.iloc[0], Form) else _of_levels
        moves += compare(FILLED_CELLS if moves else ROWS, old, new, alarms)
    return moves


def largest(name: str, moves: Sequence[Move]) -> ColumnShift:
    """Of those beyond chance, so that noise in one hides no other; or else the surest."""
    sure = [move for move in moves if move.beyond_chance]
    move = (
        max(sure, key=lambda move: move.distance)
        if sure
        else min(moves, key=lambda move: (move.p_value, -move.distance))
    )
    return ColumnShift(
        column=verbatim(name),
        distance=move.distance,
        message=move.message,
        chance=move.chance,
        p_value=move.one_of(len(moves)).p_value,
    )


def share_move(
    what: Message, old: int, old_rows: int, new: int, new_rows: int, alarms: float
) -> Move:
    move = distances.of_shares(old, old_rows, new, new_rows, alarms)
    return move.saying(went(what, old / old_rows, new / new_rows))


def went(what: Message, old: float, new: float) -> Message:
    return say("{share} went from {old} to {new}", share=what, old=f"{old:.0%}", new=f"{new:.0%}")


def up_to(what: Message, cut: str) -> Message:
    return say("{rows} at or below {cut}", rows=what, cut=cut)


def of_level(what: Message, level: object) -> Message:
    return say("{rows} '{level}'", rows=what, level=level)


def shown_cut(ordered: Array, cut: float) -> float:
    """A round number near it, unless it is common: a report holds no cell of a single row."""
    first, last = (int(np.searchsorted(ordered, cut, side)) for side in ("left", "right"))
    reach = max(FEWEST_TO_SHOW, len(ordered) // 40)
    near = np.ptp(ordered[max(0, first - reach) : last + reach])
    if last - first >= FEWEST_TO_SHOW:
        return cut
    return float(on_grid(np.array(cut), round_step(near / 2 or abs(cut) or 1)))


def _of_numbers(what: Message, before: pd.Series, now: pd.Series, alarms: float) -> Iterator[Move]:
    old, new = (np.sort(own.to_numpy(float)) for own in (before, now))
    cut, in_old, in_new = distances.widest_cut(old, new)
    shares, pooled = (in_old / len(old), in_new / len(new)), np.sort(np.append(old, new))
    if (cuts := max(1, int(np.count_nonzero(np.diff(pooled))))) < _FEW_VALUES:
        move = distances.of_shares(in_old, len(old), in_new, len(new), alarms / cuts).one_of(cuts)
    else:
        move = distances.of_cuts(abs(shares[0] - shares[1]), len(old), len(new), alarms)
    shown = shown_cut(old if shares[0] > shares[1] else new, cut)
    about = say("{rows} at or below about {cut}", rows=what, cut=f"{shown:.7g}")
    yield move.saying(went(up_to(what, f"{cut:.7g}") if shown == cut else about, *shares))


def _of_levels(what: Message, before: pd.Series, now: pd.Series, alarms: float) -> Iterator[Move]:
    counts = pd.DataFrame({"old": _counts(before), "new": _counts(now)}).fillna(0)
    old, new = counts.to_numpy(int).T
    changes = new / len(now) - old / len(before)
    # With up to three levels, no set of them moves further than one does.
    together = distances.of_all_levels(old, new, alarms / 2) if len(counts) > 3 else None
    if together:
        grew, which = changes > 0, say("{rows} of the levels that grew", rows=what)
        if 2 * changes[old == 0].sum() > changes[grew].sum():
            grew, which = old == 0, say("{rows} of new levels", rows=what)
        if may_name(new[most := np.where(grew, changes, 0).argmax()], len(counts)):
            which = say("{rows}, such as '{level}',", rows=which, level=counts.index[most])
        shares = old[grew].sum() / len(before), new[grew].sum() / len(now)
        yield together.saying(went(which, *shares))
    at, looks = int(np.abs(changes).argmax()), len(counts) if len(counts) > 2 else 1
    which = say("{rows} of a rare level", rows=what)
    if may_name(old[at] + new[at], len(counts)):
        which = of_level(what, counts.index[at])
    sizes = old[at], len(before), new[at], len(now)
    yield share_move(which, *sizes, alarms / looks / (1 + bool(together))).one_of(looks)


def _of_forms(what: Message, before: pd.Series, now: pd.Series, alarms: float) -> Iterator[Move]:
    changed = now[now != Form()]
    sizes = int((before != Form()).sum()), len(before), len(changed), len(now)
    move = distances.of_shares(*sizes, alarms)
    if changed.empty:
        yield move.saying(say("its cells are filled, as before"))
    elif len(changed) == len(now):
        yield move.saying(changed.iloc[0].change)
    else:
        share, change = percent(len(changed) / len(now)), changed.iloc[0].change
        yield move.saying(
            say("{change}, in {share} of its {rows}", change=change, share=share, rows=what)
        )


def _counts(column: pd.Series) -> pd.Series:
    counts = column.value_counts(sort=False)
    return counts.set_axis(counts.index.astype(str))[counts.to_numpy() > 0]
