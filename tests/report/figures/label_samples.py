"""An invented run of several labels."""

from evalcore.formats.base import Interval
from tests.report.figures.samples import changed, sample_run


def run_with_labels(labels):
    run = sample_run(classes=("a", "b", "c"))
    scores = [Interval(value=None), *(Interval(value=0.8, low=0.6, high=0.9) for _ in labels[1:])]
    each = {"per_label": {name: {"roc_auc": own} for name, own in zip(labels, scores, strict=True)}}
    data = {"problem": "multilabel", "classes": {}, "labels": dict.fromkeys(labels, 30)}
    models = {name: own.model_copy(update=each) for name, own in run.result.models.items()}
    return changed(run, data=run.result.data.model_copy(update=data), models=models)
