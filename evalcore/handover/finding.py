"""A run's folder, a run's name or a file becomes a saved model."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say
from evalcore.fitting.pretrained.opening import MODEL_FILE, open_fitted
from evalcore.fitting.saved import SavedModel
from evalcore.handover.origin import origin_beside
from evalcore.locale.languages import Language
from evalcore.models.options import ModelOptions
from evalcore.store.remote import exists, is_remote, place
from evalcore.store.runs import list_runs
from evalcore.store.staging import RESULT_FILE
from evalcore.store.trials import standing

log = logging.getLogger(__name__)
Speak = Callable[[Language], None]  # is told the run's language, as soon as that is known


def model_file(given: str, out: Path, speak: Speak) -> Path:
    path = place(given)
    if exists(path) and (path.suffix == ".pkl" if is_remote(path) else path.is_file()):
        return path
    if not (exists(path / MODEL_FILE) or exists(path / RESULT_FILE)):
        path = _latest(given, path, out, speak)
    if not exists(path / MODEL_FILE):
        raise InputError(
            say(
                "The run in {folder} saved no model. Run it again with --save-model, which saves "
                "the recommended model, or --save-model NAME; or give an earlier run's folder.",
                folder=path,
            )
        )
    return path / MODEL_FILE


def open_saved(file: Path, speak: Speak) -> SavedModel:
    opened = open_fitted(file.name, ModelOptions(fitted=str(file)))
    if not isinstance(model := opened.estimator, SavedModel):
        raise InputError(
            say("{file} is not a run's model.pkl. Give that, or the run's folder.", file=file)
        )
    origin = model._origin or origin_beside(file)
    speak(origin.get("language") or "en")
    if opened.written_by:
        log.warning(
            say(
                "scikit-learn {version} saved this model, and may have predicted otherwise.",
                version=opened.written_by,
            )
        )
    return replace(model, _origin=origin)


def _latest(name: str, path: Path, out: Path, speak: Speak) -> Path:
    """Never an earlier run in silence: the latest may have found that no model works."""
    runs = list_runs(out, name) or (list_runs(path.parent, path.name) if exists(path) else [])
    if not runs:
        names = sorted({run.name for run in list_runs(out)})
        raise InputError(
            say(
                "'{name}' is no model file, no run's folder, and no run's name in {out}. {remedy}",
                name=name,
                out=out,
                remedy=suggest(name, names) if names else say("Check the path, or --out."),
            )
        )
    latest, runs = runs[-1], standing(runs)
    speak(runs[-1].language)
    if runs[-1].trial:
        log.warning(say("Every run of '{name}' is a trial. The latest is used.", name=name))
    elif runs[-1] is not latest:
        log.warning(
            say("Later runs of '{name}' are trials. To use one, give its folder.", name=name)
        )
    if not runs[-1].gates_passed:
        log.warning(say("The latest run of '{name}' failed a gate.", name=runs[-1].name))
    return place(str(runs[-1].run_dir))
