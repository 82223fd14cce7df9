"""Any classifier learns several labels: all at once if it can, or else one copy for each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.multioutput import MultiOutputClassifier
from sklearn.utils import get_tags

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.predictions import PREDICTIONS, PROBABILITIES, SCORES, Outputs
from evalcore.core.seam.learning import Coding, Elsewhere
from evalcore.core.target import Target
from evalcore.core.wording import quoted
from evalcore.fitting.predictor import Predictor, finite
from evalcore.models.anatomy import last_step, unfitted_copy
from evalcore.problems.multilabel.order import other_order
from evalcore.problems.multilabel.splitting import learnable
from evalcore.tables.cells.table import match_name

METHODS = {PREDICTIONS: "predict", PROBABILITIES: "predict_proba", SCORES: "decision_function"}
_LEARNED = -1.0
_FAR = 1e6  # beyond any score of a model's own


def takes_several(estimator: Any) -> bool:
    last = last_step(estimator)
    if not hasattr(last, "__sklearn_tags__"):
        return False
    tags = get_tags(last)
    several = tags.classifier_tags and tags.classifier_tags.multi_label
    return bool(several or not tags.target_tags.single_output)


@dataclass(frozen=True)
class LabelsCoding(Coding):
    """`written`: it is given all labels at once. If that fails, it is tried on one at a time."""

    def present(self, target: Target, y: Array) -> Array:
        """A label that is too rare to learn keeps its share of the rows, as its probability."""
        return np.where(learnable(y), _LEARNED, y.mean(axis=0))

    def for_fit(self, target: Target, y: Array, present: Array) -> Array:
        return y[:, present == _LEARNED].astype(int)

    def for_encoder(self, y: Array, present: Array) -> tuple[Array, str]:
        return y.astype(float), "continuous"

    def fitted(self, estimator: Any, present: Array, fit: Callable[[Any, int | None], None]) -> Any:
        labels = int((present == _LEARNED).sum())
        if self.written and labels > 1:
            return super().fitted(estimator, present, fit)
        holder = MultiOutputClassifier(last_step(estimator))
        holder.estimators_ = [unfitted_copy(estimator) for _ in range(labels)]
        for column, copy in enumerate(holder.estimators_):
            fit(copy, column)
        return holder

    def depends_on(self, target: Target, chooses: bool) -> object:
        return target.problem, target.classes


def copies_in(estimator: Any) -> list[Any]:
    """One for each label; or none, if it answers for all itself."""
    return estimator.estimators_ if type(estimator) is MultiOutputClassifier else []


def outputs_given_by(estimator: Any) -> list[str]:
    one = (copies_in(estimator) or [estimator])[0]
    scores = [name for name in (PROBABILITIES, SCORES) if hasattr(one, METHODS[name])]
    return [PREDICTIONS, *scores[:1]]


def unlearned(predictor: Predictor, output: str) -> tuple[Array, Array]:
    """Which labels it has learned; and a row with its answers for the others, and 0 for those."""
    present = predictor.present
    if not len(present):  # it was fitted elsewhere
        present = np.full(len(predictor.target.classes), _LEARNED)
    learned = present == _LEARNED
    return learned, np.where(learned, 0.0, _constants(present)[output])


def _constants(shares: Array) -> Outputs:
    usual = shares >= 0.5
    return {PREDICTIONS: usual, PROBABILITIES: shares, SCORES: np.where(usual, _FAR, -_FAR)}


def label_outputs(predictor: Predictor, inputs: Any, count: int) -> Outputs:
    outputs = {}
    for name in outputs_given_by(predictor.estimator):
        learned, rest = unlearned(predictor, name)
        outputs[name] = np.tile(rest, (count, 1))
        outputs[name][:, learned] = _checked(
            name, _asked(predictor, name, inputs), (count, int(learned.sum()))
        )
    return outputs | {PREDICTIONS: outputs[PREDICTIONS].astype(np.int8)}


def _asked(predictor: Predictor, output: str, inputs: Any) -> Array:
    if copies := copies_in(estimator := predictor.estimator):
        given = [replace(predictor, estimator=own).ask(METHODS[output], inputs) for own in copies]
        classes = [getattr(own, "classes_", [1]) for own in copies]
    elif isinstance(given := predictor.ask(METHODS[output], inputs), list):
        classes = getattr(estimator, "classes_", [[1]] * len(given))
    else:
        return finite(given.toarray() if sparse.issparse(given) else given)
    if output != PROBABILITIES:
        return finite(np.column_stack(given))
    # The last column is of the label, unless a model that was fitted elsewhere never saw it.
    chances = (
        finite(own)[:, -1] * (seen[-1] == 1) for own, seen in zip(given, classes, strict=True)
    )
    return np.column_stack([*chances])


def _checked(output: str, given: Array, shape: tuple[int, int]) -> Array:
    if given.shape != shape:
        raise ValueError(
            say("it must give a column for each of the {labels:,} labels", labels=shape[1])
        )
    if output == PREDICTIONS and not np.isin(given, (0, 1)).all():
        raise ValueError(say("it must predict 0 or 1 for each label"))
    if output == PROBABILITIES and (np.abs(given - 0.5) > 0.500001).any():
        raise ValueError(say("its probabilities must lie between 0 and 1"))
    return given


class LabelsElsewhere(Elsewhere):
    """An estimator does not know its labels' names, so its columns are taken in their order."""

    def own_target(self, estimator: Any) -> None:
        return None

    def taken_to_predict(self, told: Target | None, wanted: Target) -> Target | None:
        return told and wanted

    def from_bare_output(self, output: Array, target: Target) -> tuple[Target, Outputs]:
        shape = len(output), len(target.classes)
        chances = _checked(PROBABILITIES, output.astype(float), shape)
        outputs = {PREDICTIONS: (chances >= 0.5).astype(np.int8)}
        return target, outputs | ({PROBABILITIES: chances} if (chances % 1).any() else {})

    def in_terms_of(self, dataset: Dataset, own: Target, outputs: Outputs) -> Outputs:
        """A tag that it has never met, it never gives. A column of the target, it must know."""
        if own is (target := dataset.target):
            _check_order(dataset, outputs)
        twins = [match_name(label, own.classes) for label in target.classes]
        if own.problem != target.problem or not (all if target.columns else any)(twins):
            raise ValueError(
                say(
                    "it predicts '{own}', and the labels are {labels}",
                    own=own.name,
                    labels=quoted(target.classes),
                )
            )
        places = [own.classes.index(twin) if twin else -1 for twin in twins]
        never = _constants(np.zeros((len(outputs[PREDICTIONS]), 1)))
        return {name: np.hstack([given, never[name]])[:, places] for name, given in outputs.items()}


def _check_order(dataset: Dataset, outputs: Outputs) -> None:
    """Only the labelled rows can show it. Any others are as noise to their truth."""
    answers = outputs.get(PROBABILITIES, outputs.get(SCORES, outputs[PREDICTIONS]))
    if len(answers) == len(dataset) and (order := other_order(dataset.y, answers)) is not None:
        raise ValueError(
            say(
                "it seems to give the labels in the order {labels}. List a column for each in "
                "`target` in its order, or score its logged predictions.",
                labels=quoted([dataset.target.classes[at] for at in order], most=20),
            )
        )
