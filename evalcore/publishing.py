"""An assembled run meets its history, and is written into the reports folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from evalcore.details import Details
from evalcore.evidence import Evidence
from evalcore.gates import check_gates
from evalcore.history import History, read_history, what_changed
from evalcore.report.listings import write_listings
from evalcore.report.run import write_report
from evalcore.results import Result
from evalcore.spec.recording import spec_yaml
from evalcore.store.runs import new_run_id, run_folder, staged, write_run

MODEL_FILE = "model.pkl"


def judge(result: Result, evidence: Evidence, out: Path | None) -> Result:
    """Check the gates, and say what changed. Without a folder there is no history."""
    history = read_history(out, result) if out else History()
    gates = check_gates(history, result, evidence)
    changes = what_changed(history.runs, result, evidence)
    return result.model_copy(update={"gates": gates, "changes": changes})


def publish(
    result: Result,
    details: Details,
    evidence: Evidence,
    pickled_model: bytes | None,
    out: Path,
    map_: Callable[..., Any] | None = None,
) -> Result:
    run_id = new_run_id() if result.run_dir else result.run_id  # saving again makes another run
    folder = run_folder(out.absolute(), result.name, run_id)
    saved_model = MODEL_FILE if pickled_model else None
    result = result.model_copy(
        update={"run_id": run_id, "run_dir": str(folder), "saved_model": saved_model}
    )
    with staged(folder) as stage:
        write_run(stage, result, details, spec_yaml(evidence.spec), evidence.predictions_table())
        if pickled_model:
            (stage / MODEL_FILE).write_bytes(pickled_model)
        write_report(stage, result, details, map_)
    write_listings(out, result.name)
    return result
