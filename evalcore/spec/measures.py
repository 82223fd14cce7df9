"""Which metrics a spec asks for, once the kind of problem is known."""

from collections.abc import Iterator
from dataclasses import dataclass

from evalcore.core.arrays import digest
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.target import Target
from evalcore.metrics.custom import custom_metric, takes_weights
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import DEFAULT_RANKING, METRICS
from evalcore.problems.classification.metrics import labels
from evalcore.problems.classification.metrics.money import Prices
from evalcore.problems.regression.metrics import amounts
from evalcore.spec.model import CustomMetric, JudgingOptions
from evalcore.spec.scorers import is_scorer, scorer_metric
from evalcore.usercode.finding import UserCode
from evalcore.usercode.fingerprints import code_fingerprint


@dataclass(frozen=True)
class Measures:
    metrics: tuple[Metric, ...]
    rankings: tuple[Metric, ...]  # the user's choice, or the defaults in order of preference
    threshold: float | Metric | None
    prices: Prices | None = None

    def named(self, name: str) -> Metric:
        return next(metric for metric in self.metrics if metric.name == name)


def resolve_measures(spec: JudgingOptions, dataset: Dataset) -> Measures:
    target = dataset.target
    if isinstance(spec.threshold, str) and not spec.trains:
        raise InputError(
            "A threshold tuned on the rows that it is scored on would flatter the model. "
            "Give --threshold a number."
        )
    if target.problem != "binary" and (spec.threshold is not None or spec.costs):
        raise InputError(
            f"`threshold` and `costs` need two classes, and this problem is {target.problem}. "
            "Leave them out."
        )
    prices = Prices(spec.costs.fp, spec.costs.fn) if spec.costs else None
    every = {metric.name: metric for metric in _built_in(spec, prices)}
    every |= {name: _custom(name, options, target) for name, options in spec.custom_metrics.items()}
    usable = {name: metric for name, metric in every.items() if target.problem in metric.problems}
    for name, metric in list(usable.items()):
        if why := metric.unsuited(dataset.y):
            if name in spec.named_metrics:
                raise InputError(f"The metric {name} cannot be used: {why}. Choose another.")
            del usable[name]
    for name in spec.named_metrics:
        if name not in usable:
            raise InputError(
                f"The metric {name} does not apply to a {target.problem} problem. Set --problem, "
                f"or choose from: {', '.join(usable)}."
            )
    threshold = usable[spec.threshold] if isinstance(spec.threshold, str) else spec.threshold
    if isinstance(threshold, Metric) and threshold.needs != "predictions":
        raise InputError(
            f"{threshold.name} does not depend on a threshold. Tune it for a metric of labels, "
            "such as f1, balanced_accuracy or cost."
        )
    rankings = (spec.metric,) if spec.metric else DEFAULT_RANKING[target.problem]
    ranked = tuple(usable[name] for name in rankings)
    return Measures(tuple(usable.values()), ranked, threshold, prices)


def _built_in(spec: JudgingOptions, prices: Prices | None) -> Iterator[Metric]:
    """One that needs a setting is there when it is named, or that is set."""
    yield from (m for m in METRICS.values() if m.name not in ("tweedie_deviance", "pinball"))
    yield labels.f_beta(spec.beta)
    if spec.power or "tweedie_deviance" in spec.named_metrics:
        yield amounts.tweedie(spec.power) if spec.power else METRICS["tweedie_deviance"]
    if spec.quantile or "pinball" in spec.named_metrics:
        yield amounts.pinball(spec.quantile) if spec.quantile else METRICS["pinball"]
    if spec.segment_columns or labels.SELECTION_RATE.name in spec.named_metrics:
        yield labels.SELECTION_RATE
    yield from prices.metrics() if prices else ()


def _custom(name: str, options: CustomMetric, target: Target) -> Metric:
    function, fingerprint = options.function, None
    if isinstance(function, str):
        with UserCode() as code:
            function = code.find(function)
        own = code_fingerprint(function)
        fingerprint = own and digest(own, code.fingerprint)
    if not callable(function):
        raise InputError(
            f"The metric '{name}' is not a function. Name one as my_metrics.py:profit."
        )
    if target.weight and not takes_weights(getattr(function, "_score_func", function)):
        raise InputError(
            f"`weight` is set, and the metric '{name}' cannot take it. Give its function the "
            "argument `sample_weight`."
        )
    if is_scorer(function):
        return scorer_metric(name, function, options.higher_is_better, options.needs, target)
    return custom_metric(name, function, options.higher_is_better, options.needs, fingerprint)
