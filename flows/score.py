"""The `score` flow. Its signature and docstring are the run form in the Prefect UI."""

from typing import Any

from evalcore.spec.loading import build_score_spec
from evalcore.store.remote import place
from foldwise.flows.evaluate import run_tasks
from foldwise.flows.form import LanguageMenu, MetricMenu, ProblemMenu, chosen, filled
from foldwise.flows.server.recording import attempt, conclude, flow


@flow
def score(
    source: str,
    truth: str = "",
    scores: str = "",
    predictions: str = "",
    positive: str = "",
    fold: str = "",
    metric: MetricMenu = "default",
    problem: ProblemMenu = "default",
    name: str = "",
    options: dict[str, Any] = {},  # noqa: B006
    out: str = "reports",
    language: LanguageMenu = "default",
) -> dict[str, Any]:
    """Score predictions that were made elsewhere, and write the report.

    Args:
        source: A table of predictions in the workspace, such as data/predictions.csv; or a spec.
        truth: The column of true labels or numbers; or several, with commas between them.
        scores: Columns of scores for the positive class, one a model, with commas between them.
        predictions: Columns of predicted labels or numbers, one a model.
        positive: The positive class. Default: 1, true, yes and the like; else the rarer class.
        fold: A column that gives each row's fold.
        metric: The metric that ranks the models. Default: by the kind of problem.
        problem: The kind of problem. Default: inferred from the truth.
        name: The name that history and gates go by. Default: the file's stem.
        language: The language of the report: en, or zh for Chinese. Default: en.
        options: Any other keys, such as {"probabilities": "p_", "threshold": 0.3}.
        out: The folder that reports go to.
    """
    overrides = (
        options
        | filled(truth=truth, scores=scores, predictions=predictions)
        | filled(positive=positive, fold=fold, name=name)
        | chosen(metric=metric, problem=problem, language=language)
    )
    reports = place(out)
    with attempt(source, overrides, reports):
        result = run_tasks(build_score_spec(source.strip(), overrides), reports)
    return conclude(result)
