import pytest

from tests.flows.harness import Workspace


@pytest.fixture
def workspace(tmp_path, migrated):
    made = Workspace(tmp_path, migrated)
    yield made
    made.close()


@pytest.fixture(scope="module")
def shared_workspace(tmp_path_factory, migrated):
    made = Workspace(tmp_path_factory.mktemp("flows"), migrated)
    yield made
    made.close()
