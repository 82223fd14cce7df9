"""What scikit-learn's tools, and a notebook, ask of a fitted estimator."""

import html
from typing import Any, NoReturn, Self

import numpy as np
from sklearn import metrics
from sklearn.multioutput import MultiOutputClassifier
from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags
from sklearn.utils.metaestimators import available_if

from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.core.predictions import PREDICTIONS, Predictions, Threshold
from evalcore.core.seam.learning import Learning
from evalcore.core.target import in_sorted_order
from evalcore.core.wording import printable
from evalcore.fitting.predictor import Predictor
from evalcore.models.anatomy import last_step

_FEATURES_IN_REPR, _FEATURES_IN_NOTEBOOK = 5, 100
_SCORES = {"classifier": metrics.accuracy_score, "regressor": metrics.r2_score}


def _estimators(fitted: Predictor) -> list[Any]:
    """A blend's members, or the one; and one copy, where each column of the truth has its own."""
    held = [own.estimator for own in fitted.members]
    return [own.estimator if isinstance(own, MultiOutputClassifier) else own for own in held]


def _learning(model: Any) -> Learning:
    return model._fitted.target.kind.learning


def _has(model: Any, method: str) -> bool:
    estimators = _estimators(model._fitted)
    return bool(len(model.classes_)) and all(hasattr(own, method) for own in estimators)


class AsEstimator:
    """It stores nothing, so models that past releases saved have all this too."""

    _fitted: Predictor

    def _predictions(self, rows: Any) -> Predictions:
        raise NotImplementedError

    def _features(self) -> list[Any] | int:
        """Their names; or their number, where they have none."""
        raise NotImplementedError

    @property
    def classes_(self) -> Array:
        target = self._fitted.target
        return in_sorted_order(target, target.kind.learning.score_labels(target))

    @property
    def feature_names_in_(self) -> Array:
        if isinstance(features := self._features(), int):
            raise AttributeError("feature_names_in_")
        return np.fromiter(features, object)

    @property
    def n_features_in_(self) -> int:
        return features if isinstance(features := self._features(), int) else len(features)

    @property
    def threshold_(self) -> Threshold | None:
        """From which `predict` gives the positive class. None: the estimator decides."""
        return self._fitted.threshold

    def predict(self, X: Any) -> Array:
        prediction, target = self._predictions(X).prediction, self._fitted.target
        assert prediction is not None
        return target.kind.learning.as_written(target, prediction)

    @available_if(lambda model: _has(model, "predict_proba"))
    def predict_proba(self, X: Any) -> Array:
        return self._scores(self._predictions(X))

    @available_if(lambda model: _has(model, "decision_function") > _has(model, "predict_proba"))
    def decision_function(self, X: Any) -> Array:
        scores = self._scores(predictions := self._predictions(X))
        is_either = scores.shape[1] == 2 and predictions.outputs[PREDICTIONS].ndim == 1
        return scores[:, 1] if is_either else scores

    @available_if(lambda model: _learning(model).estimator_type in _SCORES)
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy or R², as scikit-learn's estimators give."""
        scorer = _SCORES[_learning(self).estimator_type or ""]
        return float(scorer(y, self.predict(X), sample_weight=sample_weight))

    def fit(self, *given: Any, **keywords: Any) -> NoReturn:
        """Were it to do nothing, cross-validation would score rows that it was trained on."""
        raise TypeError(
            say("A saved model cannot be fitted again. To score it, give it as `fitted`.")
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        sort = _learning(self).sklearn_type(self._fitted.target)
        return Tags(
            estimator_type=sort,
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags() if sort == "classifier" else None,
            regressor_tags=RegressorTags() if sort == "regressor" else None,
        )

    def __repr__(self) -> str:
        facts = ", ".join(f"{key}={own}" for key, own in self._facts(_FEATURES_IN_REPR).items())
        return f"{type(self).__name__}({facts})"

    def _repr_html_(self) -> str:
        lines = (
            f"<tr><th>{key}</th><td style='text-align:left'>{html.escape(own)}</td></tr>"
            for key, own in self._facts(_FEATURES_IN_NOTEBOOK).items()
        )
        return f"<table><caption>{type(self).__name__}</caption>{''.join(lines)}</table>"

    def _facts(self, most: int) -> dict[str, str]:
        fitted, features = self._fitted, self._features()
        facts = {
            "estimator": "+".join(type(last_step(own)).__name__ for own in _estimators(fitted)),
            "target": repr(str(fitted.target.name)),
            "classes": len(self.classes_) and _listed(self.classes_.tolist(), most),
            "threshold": _cuts(fitted.threshold, most),
            "features": features if isinstance(features, int) else _listed(features, most),
        }
        return {key: str(own) for key, own in facts.items() if own}

    @staticmethod
    def _scores(predictions: Predictions) -> Array:
        if predictions.scores is None:
            raise AttributeError(say("This model gives no scores. Use predict."))
        return in_sorted_order(predictions.target, predictions.scores)


def _cuts(threshold: Threshold | None, most: int) -> str:
    if isinstance(threshold, dict):
        return _listed([round(cut, 4) for cut in threshold.values()], most)
    return "" if threshold is None else f"{threshold:.4g}"


def _listed(items: list[Any], most: int) -> str:
    shown = (
        repr(str(own)[:40]) if isinstance(own, str) else printable(own) for own in items[:most]
    )
    return f"[{', '.join(shown)}{f', … +{len(items) - most:,}' * (len(items) > most)}]"
