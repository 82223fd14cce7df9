"""What may be wrong with scoring a model that was fitted elsewhere."""

from collections.abc import Iterator

import numpy as np
import sklearn

from evalcore.analysis.diagnoses.case import Case, Check
from evalcore.fitting.saved import SavedModel
from evalcore.records import Finding
from evalcore.wording import count


def seen_rows(case: Case) -> Iterator[Finding]:
    if not (evidence := case.evidence):
        return
    tested = np.unique(evidence.reported.rows)
    for name, seen in evidence.seen.items():
        met, chance = int(seen[tested].sum()), evidence.models[name].estimator._seen.chance
        expected = chance * len(tested)
        if met > expected + 4 * np.sqrt(2 * expected * (1 - chance)):
            yield Finding(
                "seen_rows",
                "serious" if met - expected >= 0.02 * len(tested) else "warning",
                (),
                f"{name} was trained on {met:,} of the {count(len(tested), 'row')} that it is "
                "tested on, which flatters it.",
                "Test on rows that came after its training: give them alone, or in `test_data`.",
            )
    for name, model in evidence.models.items():
        if isinstance(model.estimator, SavedModel) and not model.estimator._seen:
            yield Finding(
                "seen_rows",
                "warning",
                (),
                f"{name} was saved without a record of its training rows. If it is tested on some "
                "of them here, they flatter it.",
                "Check that these rows came after its training, or save the model again.",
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
    Check(("other_version",), other_version),
    Check(("unscored_champion",), unscored_champion),
)
