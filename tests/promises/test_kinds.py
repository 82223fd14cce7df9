"""The first release with more kinds than classes and numbers wrote `format1_kinds/`.

Never regenerate it. Its paths were made relative.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from evalcore.pipeline import steps
from evalcore.store.runs import open_run
from tests.commands import invoke
from tests.promises.test_stored import holds

STORED = Path(__file__).with_name("format1_kinds")


@pytest.fixture(params=["diabetes", "search", "shops", "subscriptions", "topics"])
def folder(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    [stored] = Path("reports", request.param).iterdir()
    return stored


def test_a_run_opens_whole(folder):
    for document, file in zip(open_run(folder), ("result.json", "details.json"), strict=True):
        stored = json.loads((folder / file).read_text("utf-8"))
        stored.pop("run_dir", None)
        assert holds(document.model_dump(mode="json"), stored)


def test_its_model_predicts_what_it_did(folder):
    name = folder.parent.name
    assert invoke("predict", folder, f"{name}.csv", "--to", "now.csv").exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv("now.csv"), pd.read_csv(f"{name}_predicted.csv"))


def test_its_spec_still_runs_and_pairs_with_it(folder, run):
    again = run(shutil.copy(folder / "spec.yaml", "again.yaml"), importance=False, save_model=False)
    changes = steps.gate(again, Path("reports")).result.changes
    assert (changes.run_id, changes.paired) == (folder.name, True)
