import pytest

from evalcore.analysis.row_tables import keys_table
from evalcore.pipeline import steps
from evalcore.spec.recording import spec_yaml
from evalcore.store.runs import run_folder, write_run
from evalcore.store.staging import staged


@pytest.fixture
def night(run, tmp_path):
    """Judges and stores a run, without drawing its report."""

    def evaluate(frame, gates=({"metric": "roc_auc", "max_drop": 0.02},), **keys):
        evaluation = steps.gate(run(frame, gates=gates, **{"folds": 10} | keys), tmp_path)
        result = evaluation.result
        with staged(run_folder(tmp_path, result.name, result.run_id)) as draft:
            tables = evaluation.predictions(), keys_table(evaluation.experiment.reported)
            write_run(
                draft, result, evaluation.details, spec_yaml(evaluation.experiment.spec), *tables
            )
        return result

    return evaluate
