"""Which metrics a spec asks for, once the kind of problem is known."""

from dataclasses import dataclass

from evalcore.errors import InputError
from evalcore.metrics import labels
from evalcore.metrics.custom import custom_metric
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import DEFAULT_RANKING, METRICS
from evalcore.records import Target, digest
from evalcore.spec.model import CustomMetric, JudgingOptions
from evalcore.spec.scorers import is_scorer, scorer_metric
from evalcore.usercode.finding import UserCode
from evalcore.usercode.fingerprints import code_fingerprint


@dataclass(frozen=True)
class Measures:
    metrics: tuple[Metric, ...]
    rankings: tuple[Metric, ...]  # the user's choice, or the defaults in order of preference
    threshold: float | Metric | None

    def named(self, name: str) -> Metric:
        return next(metric for metric in self.metrics if metric.name == name)


def resolve_measures(spec: JudgingOptions, target: Target) -> Measures:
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
    every = METRICS | {"f_beta": labels.f_beta(spec.beta)}
    if spec.costs:
        every["cost"] = labels.cost(spec.costs.fp, spec.costs.fn)
    every |= {name: _custom(name, options, target) for name, options in spec.custom_metrics.items()}
    usable = {name: metric for name, metric in every.items() if target.problem in metric.problems}
    for name in (spec.metric, spec.threshold, *(gate.metric for gate in spec.gates)):
        if isinstance(name, str) and name not in usable:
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
    return Measures(tuple(usable.values()), tuple(usable[name] for name in rankings), threshold)


def _custom(name: str, options: CustomMetric, target: Target) -> Metric:
    function, fingerprint = options.function, None
    if isinstance(function, str):
        with UserCode() as code:
            function = code.find(function)
        own = code_fingerprint(function)
        fingerprint = own and digest(own, code.fingerprint)
    if is_scorer(function):
        return scorer_metric(name, function, options.higher_is_better, options.needs, target)
    if not callable(function):
        raise InputError(
            f"The metric '{name}' is not a function. Name one as my_metrics.py:profit."
        )
    return custom_metric(name, function, options.higher_is_better, options.needs, fingerprint)
