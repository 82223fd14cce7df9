"""The manual's examples run, and its lists match the code."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from evalcore.analysis.diagnoses.registry import CODES
from evalcore.metrics.registry import METRICS
from evalcore.models.catalog import CATALOG
from evalcore.resampling.methods import METHODS
from evalcore.spec.model import Spec
from evalcore.spec.schema import schema_text
from tests.samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def text(page):
    return page.read_text(encoding="utf-8")


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, code in enumerate(re.findall(rf"```{language}\n(.*?)```", text(page), re.S))
    ]


def succeed(command, folder):
    environment = ENVIRONMENT | {"PREFECT_HOME": str(folder / ".prefect")}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    succeed(["bash", "-c", "foldwise init"], folder)
    return folder


@pytest.mark.parametrize("code", blocks("sh"))
def test_commands(code, workspace):
    succeed(["bash", "-ec", code], workspace)


@pytest.mark.parametrize("code", blocks("python"))
def test_python(code, workspace):
    succeed([sys.executable, "-c", code], workspace)


@pytest.mark.parametrize("code", blocks("yaml"))
def test_specs(code, workspace, run):
    keys = {
        "data": "data/breast_cancer.csv",
        "target": "diagnosis",
        "models": ["linear"],
    } | yaml.safe_load(code)
    jsonschema.validate(keys, json.loads(schema_text()))
    (workspace / "example.yaml").write_text(yaml.dump(keys), encoding="utf-8")
    assert run(workspace / "example.yaml", folds=2).result.exit_status == 0


def test_the_published_schema_is_current():
    assert json.loads(text(ROOT / "docs" / "spec.schema.json")) == json.loads(schema_text()), (
        "make schema"
    )


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("spec", [*Spec.model_fields, *CATALOG]),
        ("metrics", METRICS),
        ("methods", METHODS),
        ("findings", CODES),
    ],
)
def test_every_name_is_documented(page, names):
    assert [name for name in names if f"`{name}`" not in text(ROOT / "docs" / f"{page}.md")] == []


def test_links_lead_somewhere():
    links = [
        page.parent / to for page in PAGES for to in re.findall(r"\]\(([\w./-]+)[#)]", text(page))
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_anchors_name_a_heading():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", text(page)):
            headings = re.findall(r"^#+ (.*)", text(page.parent / file if file else page), re.M)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, page
