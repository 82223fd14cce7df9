"""A listing shows runs that ask one question on one metric, whatever each was ranked by."""

from collections import defaultdict
from collections.abc import Sequence

from evalcore.formats.attempt import Attempt
from evalcore.formats.result import MetricInfo, Result
from evalcore.store.references import measured_alike, most_usual

Listed = Sequence[Result | Attempt]


def on_one_metric(runs: Listed) -> list[Result | Attempt]:
    """Each as if it were ranked by the metric that most of its like were, where it has that."""
    alike = defaultdict(list)
    for run in (run for run in runs if isinstance(run, Result)):
        alike[run.data.question].append(run)
    usual = {question: most_usual(own) for question, own in alike.items()}

    def shown(run: Result) -> Result:
        other = usual[run.data.question]
        has_it = measured_alike(run, other, other.metric)
        return run.model_copy(update={"metric": other.metric}) if has_it else run

    return [shown(run) if isinstance(run, Result) else run for run in runs]


def by_metric(runs: Listed) -> list[list[Result | Attempt]]:
    """A table for each metric, the latest's last. A run with no report joins the one before it."""
    shown = on_one_metric(runs)
    tables: dict[MetricInfo | None, list[Result | Attempt]] = {}
    key = next((run.metric_info[run.metric] for run in shown if isinstance(run, Result)), None)
    for run in shown:
        key = run.metric_info[run.metric] if isinstance(run, Result) else key
        tables[key] = [*tables.pop(key, []), run]
    return list(tables.values())
