"""What may be wrong with scoring a model that was fitted elsewhere."""

from collections.abc import Iterator

import numpy as np
import sklearn

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.memorised import TooGood, too_good
from evalcore.checks.facts import Check, RunFacts, n_test_rows
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.wording import number, sentences
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.unseen import needs_new_groups

_LATER_ROWS = say("Test on rows that came after its training: give them alone, or in `test_data`.")


def seen_rows(facts: RunFacts) -> Iterator[Finding]:
    if not (experiment := facts.experiment):
        return
    tested = np.unique(np.concatenate([split.test for split in experiment.design.all_splits]))
    for name, model in experiment.models.items():
        is_saved = isinstance(model.estimator, SavedModel)
        if met := name in experiment.seen and int(experiment.seen[name][tested].sum()):
            yield _known_rows(experiment, name, met, len(tested))
        elif name not in experiment.answers or (is_saved and model.estimator._seen):
            continue
        elif found := _too_good(experiment, name):
            message = sentences(
                say(
                    "{model} seems to have been trained on the rows that it is tested on.",
                    model=name,
                ),
                say(
                    "Its {metric} is {own}, where models that are trained on some of them reach "
                    "{honest} on the others.",
                    metric=found.metric.label,
                    own=number(found.own),
                    honest=number(found.honest),
                ),
            )
            remedy = sentences(
                _LATER_ROWS, say("If these are new to it, turn this finding off with --mute.")
            )
            yield Finding("seen_rows", "serious", (), message, remedy, models=(name,))
        elif is_saved:
            message = sentences(
                say("{model} was saved without a record of its training rows.", model=name),
                say("If it is tested on some of them here, they flatter it."),
            )
            remedy = say("Check that these rows came after its training, or save the model again.")
            yield Finding("seen_rows", "warning", (), message, remedy)
        elif name in experiment.fitted and not facts.dataset.target.kind.examining.quick_models:
            message = sentences(
                say("It was not checked whether {model} was trained on these rows.", model=name),
                say("If it is tested on some of them here, they flatter it."),
            )
            yield Finding("seen_rows", "warning", (), message, _LATER_ROWS)


def _known_rows(experiment: Experiment, model: str, seen: int, tested: int) -> Finding:
    values = {"model": model, "seen": seen, "rows": n_test_rows(tested)}
    if needs_new_groups(experiment.spec, experiment.dataset):
        message = sentences(
            say("{model} was trained on the groups of {seen:,} of the {rows}.", **values),
            say("The other models are tested on new groups, and too few are new to it."),
        )
        remedy = say(
            "Test on groups that came after its training; or set `group: none`, if it will only "
            "ever meet known ones."
        )
    else:
        message = say(
            "{model} was trained on {seen:,} of the {rows}, and the rest are too few to score it "
            "on.",
            **values,
        )
        remedy = _LATER_ROWS
    return Finding("seen_rows", "serious", (), message, remedy, models=(model,))


def _too_good(experiment: Experiment, name: str) -> TooGood | None:
    predictions = experiment.answers[name]["labelled"].of_rows(np.unique(experiment.reported.rows))
    return too_good(experiment.models[name].estimator, predictions, experiment.dataset)


def unanswered(facts: RunFacts) -> Iterator[Finding]:
    if not (experiment := facts.experiment):
        return
    tested = np.unique(experiment.reported.rows)
    effect, remedy = facts.dataset.target.kind.scoring.stand_in_words()
    for name in experiment.reported.models:
        if skipped := int((~experiment.answered(name)[tested]).sum()):
            yield Finding(
                "unanswered",
                "warning" if skipped >= 0.01 * len(tested) else "info",
                (),
                sentences(
                    say(
                        "{model} has no prediction for {rows} of {tested:,}.",
                        model=name,
                        rows=n_test_rows(skipped),
                        tested=len(tested),
                    ),
                    effect,
                ),
                remedy,
                models=(name,),
            )


def other_version(facts: RunFacts) -> Iterator[Finding]:
    for name, model in facts.experiment.fitted.items() if facts.experiment else ():
        if model.written_by:
            message = say(
                "{model} was saved by scikit-learn {then} and is run by {now}, so it may not "
                "predict as it does in production.",
                model=name,
                then=model.written_by,
                now=sklearn.__version__,
            )
            remedy = say("Score its logged predictions with `column`, or use the same version.")
            yield Finding("other_version", "warning", (), message, remedy)


def unscored_champion(facts: RunFacts) -> Iterator[Finding]:
    experiment, leaderboard = facts.experiment, facts.leaderboard
    if not (experiment and leaderboard and leaderboard.best) or leaderboard.champion:
        return
    name, metric = experiment.spec.champion, leaderboard.metric
    if name and name in leaderboard.scores:  # one that failed is told of as such
        message = say(
            "The champion {model} has no {metric}, so it was not compared: {reason}.",
            model=name,
            metric=metric.label,
            reason=leaderboard.scores[name][metric.name].reason,
        )
        remedy = say("Rank by a `metric` that every model has, such as balanced_accuracy.")
        yield Finding("unscored_champion", "serious", (), message, remedy)


CHECKS = (
    Check(("seen_rows",), seen_rows),
    Check(("unanswered",), unanswered),
    Check(("other_version",), other_version),
    Check(("unscored_champion",), unscored_champion),
)
