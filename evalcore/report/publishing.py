"""An assembled run is written into the reports folder."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.row_tables import index_file, keys_table, predictions_table
from evalcore.fitting.pretrained.opening import MODEL_FILE
from evalcore.formats.details import Details
from evalcore.formats.result import Result
from evalcore.report.listings import write_listings
from evalcore.report.run import write_report
from evalcore.spec.recording import spec_yaml
from evalcore.store.remote import ReadError
from evalcore.store.runs import INDEX_FILE, new_run_id, run_folder, write_run
from evalcore.store.staging import staged

log = logging.getLogger(__name__)


def publish(
    result: Result,
    details: Details,
    experiment: Experiment,
    pickles: Mapping[str, bytes],
    out: Path,
    map_: Callable[..., Any] | None = None,
) -> Result:
    run_id = new_run_id() if result.run_dir else result.run_id  # saving again makes another run
    folder = run_folder(out.absolute(), result.name, run_id)
    saved_model = MODEL_FILE if MODEL_FILE in pickles else None
    result = result.model_copy(
        update={"run_id": run_id, "run_dir": str(folder), "saved_model": saved_model}
    )
    with staged(folder) as draft:
        keys = keys_table(experiment.reported)  # first, as the predictions take far more memory
        spec = spec_yaml(experiment.spec)
        write_run(draft, result, details, spec, predictions_table(experiment), keys)
        for name, content in pickles.items():
            (draft / name).write_bytes(content)
        if index := index_file(experiment.dataset):
            (draft / INDEX_FILE).write_bytes(index)
        write_report(draft, result, details, map_)
    try:
        write_listings(out, result.name)
    except ReadError as error:  # the run is stored, and a failed gate must still raise its alert
        log.warning("The index and the history page may be out of date. %s", error)
    return result
