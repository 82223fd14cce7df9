"""The built-in metrics of every kind of problem, for a spec whose kind is not known yet."""

from evalcore.core.seam.registry import PROBLEMS
from evalcore.metrics.intervals import interval_metrics
from evalcore.metrics.metric import Metric, by_name


def built_in_metrics() -> dict[str, Metric]:
    """Where kinds share a name, the first one's. To measure, ask the kind for its own."""
    found: dict[str, Metric] = {}
    for kind in PROBLEMS.values():
        found |= {name: m for name, m in kind.scoring.metrics.items() if name not in found}
    return found | by_name(*interval_metrics(0.9))


def ranking_names() -> list[str]:
    """Of those that can rank models with no other key set."""
    return [name for name, m in built_in_metrics().items() if not (m.neutral or m.prices)]
