"""Invented runs of a ranking, and of the top of a list."""

from evalcore.formats.base import Curve
from evalcore.problems.classification.metrics.top import top_in_words
from evalcore.problems.classification.stored import Top
from evalcore.report.figures.definition import Run
from tests.report.figures.samples import AWKWARD, changed, sample_run


def with_tables(run, **own):
    tables = {name: one.model_copy(update=own) for name, one in run.details.models.items()}
    return Run(run.result, run.details.model_copy(update={"models": tables}))


def run_with_queries():
    run = sample_run(AWKWARD[3:], (), word=AWKWARD[3])
    run = changed(run, data=run.result.data.model_copy(update={"problem": "ranking"}))
    return with_tables(run, ndcg_by_depth=Curve(x=[1, 5, 20], y=[0.5, 0.7, 0.99]))


def run_with_a_top():
    top = Top(k=50_000, description=top_in_words(50_000, "quarter"), by_period=True)
    gains = Curve(x=[0, 50_000, 200_000], y=[0, 0.4, 0.8])
    return with_tables(changed(sample_run(AWKWARD), top=top), top_gains=gains, period_gains=[gains])
