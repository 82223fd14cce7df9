"""What `fitted:` names becomes a FittedModel. Nothing else is ever unpickled."""

import warnings
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import joblib
import sklearn
from sklearn.exceptions import InconsistentVersionWarning, NotFittedError
from sklearn.utils.validation import check_is_fitted

from evalcore.core.addresses import hide_password, is_address
from evalcore.core.arrays import digest
from evalcore.core.errors import InputError
from evalcore.core.messages import say, verbatim
from evalcore.core.seam.registry import PROBLEMS
from evalcore.core.target import Target
from evalcore.fitting.pretrained.mlflow_models import MlflowModel, refusing_failure, unwrapped
from evalcore.fitting.results import with_its_type
from evalcore.fitting.saved import SavedModel
from evalcore.models.anatomy import parts_of
from evalcore.models.building import about_model, describe_estimator
from evalcore.models.model import FittedModel, Runtime
from evalcore.models.options import ModelOptions, is_model_file
from evalcore.tables.files.sources import local_file
from evalcore.usercode.imports import file_fingerprint, importing_from
from evalcore.usercode.own_code import own_code

MODEL_FILE = "model.pkl"


@dataclass(frozen=True, eq=False)
class _Opened:
    model: Any
    origin: str | None = None  # tells whether it is the model of an earlier run
    folders: tuple[str, ...] = ()
    written_by: str | None = None  # another version of scikit-learn
    description: str | None = None


def open_fitted(name: str, options: ModelOptions) -> FittedModel:
    try:
        opened = _open(options.fitted)
        _check(model := opened.model)
    except InputError as error:
        raise about_model(name, error.message) from error
    inner = model._fitted.estimator if isinstance(model, SavedModel) else model
    return FittedModel(
        name=name,
        description=verbatim(opened.description or describe_estimator(inner)),
        estimator=model,
        runtime=Runtime(sklearn.get_config(), opened.folders),
        code=own_code((model, *parts_of(inner, fitted=True))),
        origin=opened.origin,
        written_by=opened.written_by,
    )


def own_target(model: Any) -> Target | None:
    """What a fitted model predicts, as far as it tells."""
    if isinstance(model, SavedModel):
        return model._fitted.target
    if isinstance(model, MlflowModel):
        return model.target
    readers = filter(None, (kind.learning.elsewhere for kind in PROBLEMS.values()))
    return next(filter(None, (reader.own_target(model) for reader in readers)), None)


def _open(given: Any) -> _Opened:
    if not isinstance(given, str | Path):
        return _Opened(given)
    if "://" in (address := str(given)) and is_model_file(hide_password(address).partition("?")[0]):
        with local_file(address) as fetched:
            return _unpickled(fetched, digest(fetched.read_bytes()))
    path = Path(given)
    if is_address(str(given)) or (path / "MLmodel").is_file():
        return _from_mlflow(str(given))
    if path.is_dir() and not (path := path / MODEL_FILE).is_file():
        raise InputError(
            say(
                "{folder} holds no {file}. A run saves one with --save-model.",
                folder=given,
                file=MODEL_FILE,
            )
        )
    if not (fingerprint := file_fingerprint(str(path))):
        raise InputError(
            say("There is no file {path}. Paths in a spec are relative to the spec.", path=path)
        )
    return _unpickled(path, fingerprint)


@lru_cache(4)  # it is asked what it predicts before the table is read
def _unpickled(path: Path, fingerprint: str) -> _Opened:
    folders = [str(path.parent), str(Path.cwd())]
    with importing_from(folders), warnings.catch_warnings(record=True, action="always") as caught:
        try:
            model = joblib.load(path)
        except (ImportError, AttributeError) as error:
            raise InputError(
                say(
                    "{file} needs code that is not here: {error}. Install its package, or put its "
                    "module beside the file. A class of a script's own needs cloudpickle.",
                    file=path.name,
                    error=error,
                )
            ) from error
        except Exception as error:
            raise InputError(
                say(
                    "{file} cannot be loaded ({error}). Save the model with pickle or joblib, and "
                    "load it with the libraries that saved it.",
                    file=path.name,
                    error=with_its_type(error),
                )
            ) from error
    stale = (w.message for w in caught if isinstance(w.message, InconsistentVersionWarning))
    version = next((warning.original_sklearn_version for warning in stale), None)
    return _Opened(model, fingerprint, tuple(folders), version)


def _from_mlflow(address: str) -> _Opened:
    fetched = MlflowModel.fetch(address)
    with refusing_failure(address), fetched.loaded() as pyfunc:
        model, origin = unwrapped(pyfunc), pyfunc.metadata.model_uuid
        if isinstance(model, SavedModel):
            return _Opened(model, origin)
        fetched = replace(fetched, target=own_target(model))
        return _Opened(fetched, origin, description=describe_estimator(model))


def _check(model: Any) -> None:
    what = type(model).__name__
    if isinstance(model, type) or not (hasattr(model, "predict") or isinstance(model, MlflowModel)):
        raise InputError(
            say("`fitted` is a {type}, which cannot predict. Give the model itself.", type=what)
        )
    if type(model).__module__.startswith(("sklearn.", "lightgbm.sklearn", "xgboost.sklearn")):
        try:
            check_is_fitted(model)
        except NotFittedError:
            raise InputError(
                say("the {type} is not fitted. To train it, use `estimator`.", type=what)
            ) from None
