"""What may be wrong with scoring a model that was fitted elsewhere."""

from collections.abc import Iterator

import numpy as np
import sklearn

from evalcore.analysis.diagnoses.case import Case, Check
from evalcore.analysis.evidence import Evidence
from evalcore.analysis.memorised import TooGood, too_good
from evalcore.fitting.saved import SavedModel
from evalcore.records import Finding
from evalcore.wording import count, number

_LATER_ROWS = "Test on rows that came after its training: give them alone, or in `test_data`."


def seen_rows(case: Case) -> Iterator[Finding]:
    if not (evidence := case.evidence):
        return
    tested = np.unique(np.concatenate([split.test for split in evidence.design.all_splits]))
    for name, model in evidence.models.items():
        is_saved = isinstance(model.estimator, SavedModel)
        if met := name in evidence.seen and int(evidence.seen[name][tested].sum()):
            message = (
                f"{name} was trained on {met:,} of the "
                f"{count(len(tested), 'test row')}, and the rest are too few to score it on."
            )
            yield Finding("seen_rows", "serious", (), message, _LATER_ROWS, models=(name,))
        elif name not in evidence.answers or (is_saved and model.estimator._seen):
            continue
        elif found := _too_good(evidence, name):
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


def _too_good(evidence: Evidence, name: str) -> TooGood | None:
    said = evidence.answers[name]["labelled"].of_rows(np.unique(evidence.reported.rows))
    return too_good(evidence.models[name].estimator, said, evidence.dataset)


def unanswered(case: Case) -> Iterator[Finding]:
    if not (evidence := case.evidence):
        return
    tested = np.unique(evidence.reported.rows)
    for name in evidence.reported.models:
        if skipped := int((~evidence.answered(name)[tested]).sum()):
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


def other_version(case: Case) -> Iterator[Finding]:
    for name, model in case.evidence.models.items() if case.evidence else ():
        if model.written_by:
            yield Finding(
                "other_version",
                "warning",
                (),
                f"{name} was saved by scikit-learn {model.written_by} and is run by "
                f"{sklearn.__version__}, so it may not predict as it does in production.",
                "Score its logged predictions with `column`, or use the same version.",
            )


def unscored_champion(case: Case) -> Iterator[Finding]:
    evidence, appraisal = case.evidence, case.appraisal
    if not (evidence and appraisal and appraisal.best) or appraisal.champion:
        return
    if (name := evidence.spec.champion) in appraisal.scores:  # one that failed is told of as such
        reason = appraisal.scores[str(name)][appraisal.metric.name].reason
        yield Finding(
            "unscored_champion",
            "serious",
            (),
            f"The champion {name} has no {appraisal.metric.label}, so it was not compared: "
            f"{reason}.",
            "Rank by a `metric` that every model has, such as balanced_accuracy.",
        )


CHECKS = (
    Check(("seen_rows",), seen_rows),
    Check(("unanswered",), unanswered),
    Check(("other_version",), other_version),
    Check(("unscored_champion",), unscored_champion),
)
