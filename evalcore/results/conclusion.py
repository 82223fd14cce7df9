"""What the refit adds to a result, and then the last word on it."""

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.predictions import Threshold
from evalcore.formats.result import Export, Result
from evalcore.results.withheld.result import as_shown
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.verdict.decision import final_verdict


def with_failed_refit(result: Result, why: Message) -> Result:
    message = say("The refit on all rows failed, so no model was saved: {why}", why=why)
    finding = Finding("refit_failed", "serious", (), message, say("Its scores are not affected."))
    result = _with_saved(result, error=message)
    return result.model_copy(update={"findings": [finding, *result.findings]})


def with_saved_threshold(result: Result, threshold: Threshold) -> Result:
    if isinstance(threshold, dict):
        return _with_saved(result, thresholds=threshold)
    return _with_saved(result, threshold=threshold)


def with_nothing_saved(result: Result) -> Result:
    message = say("No model was saved, since none is recommended.")
    if result.saved_name:
        message = say("No model was saved, since {model} failed.", model=result.saved_name)
    elif result.choice:
        message = say(
            "No model was saved, since {model} was not trained here.", model=result.choice
        )
    remedy = say("See the verdict. To save a model whatever it says, name one in `save_model`.")
    return _noted(
        result, "not_saved", message, say("See its error.") if result.saved_name else remedy
    )


def with_saved_model(result: Result, export: Export) -> Result:
    result = result.model_copy(update={"pipeline": export})
    if result.to_save == result.choice:
        return result
    message = say(
        "The saved model is {model}, as `save_model` names it. The verdict does not recommend it.",
        model=result.saved_name,
    )
    return _noted(result, "saved_by_name", message, say("Read the verdict before you use it."))


def with_worded_verdict(result: Result, experiment: Experiment, leaderboard: Leaderboard) -> Result:
    """With the verdict in words, now that its gates are checked."""
    result = as_shown(result, experiment)
    truths = experiment.dataset.truths(np.unique(experiment.reported.rows))
    return result.model_copy(update={"verdict": final_verdict(result, leaderboard, truths)})


def _noted(result: Result, code: str, message: Message, remedy: Message) -> Result:
    finding = Finding(code, "info", (), message, remedy)
    return result.model_copy(update={"findings": [*result.findings, finding]})


def _with_saved(result: Result, **changes: object) -> Result:
    name = str(result.to_save)
    models = result.models | {name: result.models[name].model_copy(update=changes)}
    return result.model_copy(update={"models": models})
