import pytest

from tests.flows.harness import Workspace


@pytest.fixture
def workspace(tmp_path):
    made = Workspace(tmp_path)
    yield made
    made.close()


@pytest.fixture(scope="module")
def shared_workspace(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("flows"))
    yield made
    made.close()
