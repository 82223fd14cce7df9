from pathlib import Path

import pandas as pd
import pytest

from evalcore.batch import find_specs, publish_batch
from evalcore.core.errors import InputError
from evalcore.formats.batch import BatchEntry, BatchSummary
from evalcore.store.runs import list_runs, open_run, survey
from tests.store.stored_runs import make_result, store


def entry(out, name, scores=None, **keys):
    result, _ = open_run(store(out, make_result(name, scores, **keys)))
    return BatchEntry(spec=f"{name}.yaml", result=result)


def test_a_folder_gives_its_specs_in_order_and_each_once(tmp_path):
    for name in ("b.yaml", "a.YML", ".hidden.yaml", "prefect.yaml", "table.csv"):
        (tmp_path / name).touch()
    assert [spec.name for spec in find_specs([tmp_path])] == ["a.YML", "b.yaml"]
    assert [spec.name for spec in find_specs([tmp_path / "b.yaml", tmp_path])] == [
        "b.yaml",
        "a.YML",
    ]


@pytest.mark.parametrize(
    ("name", "message"), [(".", "no spec in"), ("table.csv", "not a spec"), ("gone", "no file")]
)
def test_a_path_that_gives_no_spec_is_refused(tmp_path, name, message):
    (tmp_path / "table.csv").touch()
    with pytest.raises(InputError, match=message):
        find_specs([tmp_path / name])


def test_the_summary_has_every_verdict_gate_and_failure(tmp_path):
    entries = [
        entry(tmp_path, "流失", {"a": 0.9, "b": 0.8}, passed=True),
        entry(tmp_path, "gated", {"a": 0.7, "b": 0.6}, passed=False),
        entry(tmp_path, "=partly", {"a": 0.5, "b": None}),
        BatchEntry(spec="broken.yaml", error="Column 'churm' is not in <b>t.csv</b>."),
    ]
    summary = publish_batch(entries, tmp_path)
    index = Path(summary.index)
    table = pd.read_csv(index.with_name("summary.csv"), dtype=str, keep_default_na=False)
    assert table.name.tolist() == ["流失", "gated", "'=partly", ""]
    assert table.status.tolist() == ["ok", "gate_failed", "model_failed", "failed"]
    assert table.value.tolist() == ["0.9", "0.7", "0.5", ""]
    assert table.gates.tolist() == ["passed: ≥ 1", "FAILED: ≥ 1", "", ""]
    assert table.failures.tolist() == ["", "", "b: It broke.", entries[3].error]
    assert summary.ranking.tables == ["流失", "gated"]
    assert BatchSummary.model_validate_json(index.with_name("batch.json").read_bytes()) == summary
    page = index.read_text("utf-8")
    assert "broken.yaml" in page and "&lt;b&gt;t.csv" in page
    assert (len(list_runs(tmp_path)), survey(tmp_path)[1]) == (3, [])


def test_the_exit_status_is_the_worst_of_the_specs(tmp_path):
    good, gated = entry(tmp_path, "good"), entry(tmp_path, "gated", passed=False)
    broken = BatchEntry(spec="broken.yaml", error="No.")
    batches = ([good], [good, broken], [broken], [gated, broken])
    assert [publish_batch(entries, tmp_path).exit_status for entries in batches] == [0, 1, 1, 3]
