"""What the refit adds to a result, and then the last word on it."""

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.predictions import Threshold
from evalcore.formats.result import Result
from evalcore.results.withheld.result import as_shown
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.verdict.decision import final_verdict


def with_failed_refit(result: Result, why: Message) -> Result:
    message = say("The refit on all rows failed, so no model was saved: {why}", why=why)
    finding = Finding("refit_failed", "serious", (), message, say("Its scores are not affected."))
    result = _with_choice(result, error=message)
    return result.model_copy(update={"findings": [finding, *result.findings]})


def with_saved_threshold(result: Result, threshold: Threshold) -> Result:
    if isinstance(threshold, dict):
        return _with_choice(result, thresholds=threshold)
    return _with_choice(result, threshold=threshold)


def with_nothing_saved(result: Result) -> Result:
    message = say("No model was saved, since none is recommended.")
    if result.choice:
        message = say(
            "No model was saved, since {model} was not trained here.", model=result.choice
        )
    finding = Finding("not_saved", "info", (), message, say("See the verdict."))
    return result.model_copy(update={"findings": [*result.findings, finding]})


def with_worded_verdict(result: Result, experiment: Experiment, leaderboard: Leaderboard) -> Result:
    """With the verdict in words, now that its gates are checked."""
    result = as_shown(result, experiment)
    truths = experiment.dataset.truths(np.unique(experiment.reported.rows))
    return result.model_copy(update={"verdict": final_verdict(result, leaderboard, truths)})


def _with_choice(result: Result, **changes: object) -> Result:
    name = str(result.choice)
    models = result.models | {name: result.models[name].model_copy(update=changes)}
    return result.model_copy(update={"models": models})
