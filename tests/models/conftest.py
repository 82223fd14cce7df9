from functools import partial

import pytest


@pytest.fixture(scope="module")
def run(run):
    """With no search for subjects or time, which takes longer than these tests' fits."""
    return partial(run, group="none", time="none")
