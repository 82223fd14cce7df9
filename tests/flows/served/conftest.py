import pytest

from tests.flows.harness import ADDRESS, Served, Workspace


@pytest.fixture(scope="package")
def started(tmp_path_factory, migrated):
    """Each `serve` so far. One deployment has a password written out, and so has its trigger."""
    workspace = Workspace(tmp_path_factory.mktemp("served"), migrated)
    workspace.env["SIGNATURE"] = "sesame"
    project = workspace.folder / "prefect.yaml"
    written = project.read_text().replace("source: data/watch.yaml", f"source: {ADDRESS}")
    trigger = f"{{expect: [a], parameters: {{source: '{ADDRESS}'}}}}"
    project.write_text(
        written.replace("name: watch\n", f"name: watch\n    triggers: [{trigger}]\n")
    )
    try:
        yield [Served(workspace)]
    finally:
        workspace.close()


def serving(started):
    if started[-1].process.poll() is not None:  # the test that stops it need not run last
        started.append(Served(started[-1].workspace))
    return started[-1]


@pytest.fixture
def served(started):
    return serving(started)
