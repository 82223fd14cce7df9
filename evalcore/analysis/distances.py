"""How far apart two samples are, and how far chance would take them if they had one source.

Each test deals the pooled rows out again at random, so it holds for few rows and rare values.
`alarms` is the share of such deals that may pass `chance`.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, verbatim

_FLOAT32_STEP = 2.0**-23  # relative; 0.1 is the same number in every width
_UNTOLD = verbatim("")


@dataclass(frozen=True)
class Move:
    distance: float  # from 0 to 1
    p_value: float
    chance: float  # 1 where the rows are too few to show anything
    message: Message = _UNTOLD

    @property
    def beyond_chance(self) -> bool:
        return self.distance > self.chance

    def one_of(self, looks: int) -> "Move":
        """Its p-value, where it was the largest of so many (Bonferroni)."""
        return replace(self, p_value=min(1.0, self.p_value * looks))

    def saying(self, message: Message) -> "Move":
        return replace(self, message=message)


def of_shares(old: int, old_rows: int, new: int, new_rows: int, alarms: float) -> Move:
    """Between `old` in `old_rows` and `new` in `new_rows`. Exact, as Fisher's test is."""
    total = old + new
    dealt = np.arange(max(0, total - old_rows), min(total, new_rows) + 1)
    ways = _log_choose(new_rows, dealt) + _log_choose(old_rows, total - dealt)
    gaps = np.abs(dealt * old_rows - (total - dealt) * new_rows) / (old_rows * new_rows)
    distances, place = np.unique(gaps, return_inverse=True)
    tails = np.bincount(place, special.softmax(ways))[::-1].cumsum()[::-1]
    own = place[new - dealt[0]]
    chance = distances[tails > alarms][-1]
    return Move(float(distances[own]), min(1.0, float(tails[own])), float(chance))


def widest_cut(old: Array, new: Array) -> tuple[float, int, int]:
    """Of sorted numbers: where their shares differ most, and how many of each are up to there."""
    found = []
    for lower, higher in ((old, new), (new, old)):
        reached = np.searchsorted(higher, lower + np.abs(lower) * _FLOAT32_STEP, "right")
        own = np.searchsorted(lower, lower, "right")
        gaps = own / len(lower) - reached / len(higher)
        at = int(gaps.argmax())
        counts = (int(own[at]), int(reached[at]))
        found.append((gaps[at], float(lower[at]), *(counts if lower is old else counts[::-1])))
    _, cut, in_old, in_new = max(found)
    return cut, in_old, in_new


def of_cuts(distance: float, old_rows: int, new_rows: int, alarms: float) -> Move:
    """The largest gap over every cut of a number (Kolmogorov and Smirnov)."""
    scale = np.sqrt(old_rows * new_rows / (old_rows + new_rows))
    chance = min(1.0, float(special.kolmogi(alarms) / scale))
    move = Move(distance, float(special.kolmogorov(distance * scale)), chance)
    if distance < 1:
        return move
    return _apart(move, float(2 * np.exp(-_log_choose(old_rows + new_rows, new_rows))), alarms)


def of_all_levels(old: Array, new: Array, alarms: float) -> Move | None:
    """The share of rows that changed level, less what two samples differ by. Of counts by level.

    Many levels never fill alike, so the distance is rescaled: 0 at the mean of the deals, and 1
    where no level is in both. None where no value repeats.
    """
    old_rows, new_rows, pooled = int(old.sum()), int(new.sum()), old + new
    repeats = pooled > 1
    if not repeats.any():
        return None
    counts = pooled[repeats]

    def overlap(in_new: Array) -> Array:
        return np.minimum((counts - in_new) / old_rows, in_new / new_rows).sum(axis=-1)

    dealt = np.random.default_rng(0).multivariate_hypergeometric(
        [*counts, (pooled == 1).sum()], new_rows, int(np.clip(2e5 / len(counts), 100, 1_000))
    )
    overlaps = overlap(dealt[:, :-1])
    if not np.ptp(overlaps):
        return None
    drawn, distance = (1 - own / overlaps.mean() for own in (overlaps, overlap(new[repeats])))
    # The deals are too few to reach the far tail, so a gamma curve of their shape continues them.
    spread = drawn.std()
    root = 2 / (max(0.0, np.mean((drawn / spread) ** 3)) + 0.1)
    tail = special.gammaincc(root**2, max(0.0, root**2 + root * distance / spread))
    bound = (special.gammainccinv(root**2, alarms) / root - root) * spread
    move = Move(
        max(0.0, float(distance)),
        float(max(tail, np.mean(drawn >= distance - 1e-12))),
        float(min(1.0, max(bound, drawn.max()))),
    )
    if distance < 1:
        return move
    share = new_rows / (old_rows + new_rows)
    return _apart(move, np.prod(share**counts + (1 - share) ** counts), alarms)


def _apart(move: Move, p_value: float, alarms: float) -> Move:
    """That two samples have nothing in common has a chance of its own, which needs no curve."""
    chance = min(move.chance, 0.999) if p_value <= alarms else 1.0
    return Move(1.0, min(1.0, float(p_value)), chance)


def _log_choose(rows: int, taken: Array | int) -> Array:
    return -np.log(rows + 1) - special.betaln(rows - taken + 1, taken + 1)
