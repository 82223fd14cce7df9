import pytest

from evalcore.execution.opening import open_executor


@pytest.fixture(scope="package")
def executor():
    with open_executor(2) as opened:
        yield opened
