import re

import pytest

from evalcore.formats.batch import BatchSummary
from evalcore.formats.result import Result
from tests.samples import ROOT

MANUAL = ROOT / "docs" / "formats.md"


@pytest.mark.parametrize("document", [Result, BatchSummary])
def test_the_manual_names_every_key(document):
    schema = document.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert keys - set(re.findall(r"`(\w+)`", MANUAL.read_text("utf-8"))) == set()
