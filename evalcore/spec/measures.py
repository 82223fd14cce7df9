"""Which metrics a spec asks for, once the kind of problem is known."""

from dataclasses import dataclass

from evalcore.core.arrays import digest
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import PREDICTIONS
from evalcore.core.target import Target
from evalcore.core.wording import commas
from evalcore.metrics.custom import custom_metric, takes_weights
from evalcore.metrics.intervals import interval_metrics
from evalcore.metrics.metric import Metric
from evalcore.spec.model import CustomMetric, Spec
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


def resolve_measures(spec: Spec, dataset: Dataset) -> Measures:
    if isinstance(spec.threshold, str) and not spec.trains:
        raise InputError(
            say(
                "A threshold tuned on the rows that it is scored on would flatter the model. "
                "Give --threshold a number."
            )
        )
    usable = _usable(spec, dataset)
    threshold = usable[spec.threshold] if isinstance(spec.threshold, str) else spec.threshold
    if isinstance(threshold, Metric) and PREDICTIONS not in threshold.needs:
        raise InputError(
            say(
                "{metric} does not depend on a threshold. Tune it for a metric of labels, "
                "such as f1, balanced_accuracy or cost.",
                metric=threshold.name,
            )
        )
    rankings = (spec.metric,) if spec.metric else dataset.target.kind.scoring.rankings_for(spec)
    ranked = tuple(usable[name] for name in rankings)
    return Measures(tuple(usable.values()), ranked, threshold)


def built_in_for(spec: Spec, target: Target) -> list[Metric]:
    """With the spec's settings."""
    of_intervals = interval_metrics(target.coverage) if target.coverage else ()
    return [*target.kind.scoring.metrics_for(spec), *of_intervals]


def _usable(spec: Spec, dataset: Dataset) -> dict[str, Metric]:
    """A metric that does not suit the target is left out; or refused, if the spec names it."""
    target, usable = dataset.target, {}
    customs = (own_metric(name, options, target) for name, options in spec.custom_metrics.items())
    for metric in (*built_in_for(spec, target), *filter(None, customs)):
        if not (why := metric.unsuited_target(target) or metric.unsuited(dataset.y)):
            usable[metric.name] = metric
        elif metric.name in spec.named_metrics:
            raise InputError(
                say(
                    "The metric {metric} cannot be used: {why}. Choose another.",
                    metric=metric.name,
                    why=why,
                )
            )
    for name in spec.named_metrics:
        if name not in usable:
            raise InputError(
                say(
                    "The metric {metric} does not apply to a {problem} problem. Set --problem, "
                    "or choose from: {metrics}.",
                    metric=name,
                    problem=target.problem,
                    metrics=commas(usable),
                )
            )
    return usable


def own_metric(name: str, options: CustomMetric, target: Target) -> Metric | None:
    """None for a scorer that this kind of problem cannot feed."""
    function, fingerprint = options.function, None
    if isinstance(function, str):
        with UserCode() as code:
            function = code.find(function)
        own = code_fingerprint(function)
        fingerprint = own and digest(own, code.fingerprint)
    if not callable(function):
        raise InputError(
            say(
                "The metric '{name}' is not a function. Name one as my_metrics.py:profit.",
                name=name,
            )
        )
    if target.weight and not takes_weights(getattr(function, "_score_func", function)):
        raise InputError(
            say(
                "`weight` is set, and the metric '{name}' cannot take it. Give its function the "
                "argument `sample_weight`.",
                name=name,
            )
        )
    scorer = function if is_scorer(function) else None
    if not (passed := target.kind.scoring.custom_arguments(target, options.needs, scorer)):
        if scorer:
            return None
        raise InputError(
            say(
                "The metric '{name}' has `needs: {needs}`, which a {problem} problem cannot give. "
                "Leave out `needs`, or set --problem.",
                name=name,
                needs=options.needs,
                problem=target.problem,
            )
        )
    higher, needs = options.higher_is_better, options.needs
    if scorer:
        return scorer_metric(name, scorer, higher, needs, passed)
    return custom_metric(name, function, higher, needs, fingerprint, passed)
