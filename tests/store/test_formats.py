import re
from pathlib import Path

import pytest

from evalcore.results import Result
from evalcore.store.batches import BatchSummary

MANUAL = Path(__file__).parents[2] / "docs" / "formats.md"


@pytest.mark.parametrize("document", [Result, BatchSummary])
def test_the_manual_names_every_key(document):
    schema = document.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert keys - set(re.findall(r"`(\w+)`", MANUAL.read_text("utf-8"))) == set()
