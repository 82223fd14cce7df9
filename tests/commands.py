"""The command in this process, which spares its imports. It must not need Prefect.

`--json` writes to the file descriptor, so read it with `capfd`.
"""

import logging
from unittest.mock import patch

from click.testing import CliRunner

from foldwise.flows.cli import main


def invoke(*args):
    # What the command sets for its whole process must not outlast it here.
    with (
        patch("signal.signal"),
        patch("gc.freeze"),
        patch("gc.set_threshold"),
        patch.object(logging.getLogger("evalcore"), "handlers", []),
    ):
        return CliRunner().invoke(main, [*map(str, args)], catch_exceptions=False)
