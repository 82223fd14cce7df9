"""What a release made public stays. `format1/surface.json` may only gain lines."""

import json
from pathlib import Path

import pytest

from tests.promises.surface import surface

RELEASED = json.loads((Path(__file__).with_name("format1") / "surface.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def today():
    return surface()


@pytest.mark.parametrize("part", RELEASED)
def test_no_released_name_is_gone(today, part):
    assert RELEASED[part]
    assert set(RELEASED[part]) - set(today[part]) == set()
