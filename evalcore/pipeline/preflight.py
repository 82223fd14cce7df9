"""Mistakes that show in the spec or at the top of the file, found before a server is awaited."""

from contextlib import suppress
from pathlib import Path

from evalcore.checks.registry import check_muted
from evalcore.core.addresses import is_address
from evalcore.core.errors import InputError
from evalcore.core.seam.registry import PROBLEMS
from evalcore.core.target import Target
from evalcore.history.gates import check_named_models
from evalcore.models.building import build_model
from evalcore.models.options import ModelOptions
from evalcore.pipeline import steps
from evalcore.spec.model import Spec
from evalcore.tables.files.reading import may_lack_columns
from evalcore.usercode.finding import file_reference


def check_early(spec: Spec) -> None:
    """A suspicion is put to the real steps, so that only they refuse a table or a model."""
    check_muted(spec.mute)
    if not any(entry.holds for entry in spec.models.values()):  # or the table may name the models
        check_named_models(spec, list(spec.models))
    tables = filter(None, (spec.data, spec.test_data))
    if any(may_lack_columns(spec, table) for table in tables) or not all(
        _may_build(name, options) for name, options in spec.models.items()
    ):
        steps.split(spec, steps.study(spec, steps.load(spec)))


def _may_build(name: str, options: ModelOptions) -> bool:
    if options.untrained:
        return (
            options.fitted is None
            or is_address(str(options.fitted))
            or Path(options.fitted).exists()
        )
    if located := file_reference(str(options.estimator)):
        return located[0].is_file()  # the user's code is run once, by `split`
    for problem in PROBLEMS:
        with suppress(InputError):
            return bool(build_model(name, options, Target("", problem), seed=0))
    return False
