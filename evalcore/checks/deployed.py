"""What may be wrong with scoring a model that was fitted elsewhere."""

from collections.abc import Iterator

import numpy as np
import sklearn

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.memorised import TooGood, too_good
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.notes import Finding
from evalcore.core.wording import count, number
from evalcore.fitting.saved import SavedModel

_LATER_ROWS = "Test on rows that came after its training: give them alone, or in `test_data`."


def seen_rows(facts: RunFacts) -> Iterator[Finding]:
    if not (experiment := facts.experiment):
        return
    tested = np.unique(np.concatenate([split.test for split in experiment.design.all_splits]))
    for name, model in experiment.models.items():
        is_saved = isinstance(model.estimator, SavedModel)
        if met := name in experiment.seen and int(experiment.seen[name][tested].sum()):
            message = (
                f"{name} was trained on {met:,} of the "
                f"{count(len(tested), 'test row')}, and the rest are too few to score it on."
            )
            yield Finding("seen_rows", "serious", (), message, _LATER_ROWS, models=(name,))
        elif name not in experiment.answers or (is_saved and model.estimator._seen):
            continue
        elif found := _too_good(experiment, name):
            message = (
                f"{name} seems to have been trained on the rows that it is tested on. Its "
                f"{found.metric.label} is {number(found.own)}, where models that are trained on "
                f"some of them reach {number(found.honest)} on the others."
            )
            remedy = f"{_LATER_ROWS} If these are new to it, turn this finding off with --mute."
            yield Finding("seen_rows", "serious", (), message, remedy, models=(name,))
        elif is_saved:
            yield Finding(
                "seen_rows",
                "warning",
                (),
                f"{name} was saved without a record of its training rows. If it is tested on some "
                "of them here, they flatter it.",
                "Check that these rows came after its training, or save the model again.",
            )


def _too_good(experiment: Experiment, name: str) -> TooGood | None:
    predictions = experiment.answers[name]["labelled"].of_rows(np.unique(experiment.reported.rows))
    return too_good(experiment.models[name].estimator, predictions, experiment.dataset)


def unanswered(facts: RunFacts) -> Iterator[Finding]:
    if not (experiment := facts.experiment):
        return
    tested = np.unique(experiment.reported.rows)
    for name in experiment.reported.models:
        if skipped := int((~experiment.answered(name)[tested]).sum()):
            yield Finding(
                "unanswered",
                "warning" if skipped >= 0.01 * len(tested) else "info",
                (),
                f"{name} has no prediction for {count(skipped, 'test row')} of {len(tested):,}. "
                "They got the baseline's answer, which its scores include.",
                "If it was never asked about those rows, set `unanswered: drop`, which leaves them "
                "out for every model.",
                models=(name,),
            )


def other_version(facts: RunFacts) -> Iterator[Finding]:
    for name, model in facts.experiment.models.items() if facts.experiment else ():
        if model.written_by:
            yield Finding(
                "other_version",
                "warning",
                (),
                f"{name} was saved by scikit-learn {model.written_by} and is run by "
                f"{sklearn.__version__}, so it may not predict as it does in production.",
                "Score its logged predictions with `column`, or use the same version.",
            )


def unscored_champion(facts: RunFacts) -> Iterator[Finding]:
    experiment, leaderboard = facts.experiment, facts.leaderboard
    if not (experiment and leaderboard and leaderboard.best) or leaderboard.champion:
        return
    if (
        name := experiment.spec.champion
    ) in leaderboard.scores:  # one that failed is told of as such
        reason = leaderboard.scores[str(name)][leaderboard.metric.name].reason
        yield Finding(
            "unscored_champion",
            "serious",
            (),
            f"The champion {name} has no {leaderboard.metric.label}, so it was not compared: "
            f"{reason}.",
            "Rank by a `metric` that every model has, such as balanced_accuracy.",
        )


CHECKS = (
    Check(("seen_rows",), seen_rows),
    Check(("unanswered",), unanswered),
    Check(("other_version",), other_version),
    Check(("unscored_champion",), unscored_champion),
)
