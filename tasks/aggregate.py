"""Held-out predictions become scores and a verdict."""

from evalcore.pipeline import steps
from foldwise.tasks import step

aggregate = step("aggregate")(steps.aggregate)
