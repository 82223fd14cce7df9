"""Saving a model as a user of MLflow does."""

import os

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

import mlflow.pyfunc
import mlflow.sklearn
from mlflow.models import infer_signature


def save_sklearn(model, path, signed_by=None, **keys):
    signature = False if signed_by is None else infer_signature(signed_by)
    mlflow.sklearn.save_model(model, str(path), signature=signature, pip_requirements=[], **keys)
    return str(path)


def save_python(model, path, signed_by=None, **keys):
    signature = False if signed_by is None else infer_signature(signed_by)
    mlflow.pyfunc.save_model(
        str(path), python_model=model, signature=signature, pip_requirements=[], **keys
    )
    return str(path)


def load(path):
    return mlflow.pyfunc.load_model(path)
