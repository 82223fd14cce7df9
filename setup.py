"""All else is in pyproject.toml, which cannot both find packages and rename some."""

from setuptools import find_packages, setup

# `flows`, `tasks` and `data` install under `foldwise.`, so that they neither shadow a user's
# modules of the same names nor are shadowed by them.
renamed = [f"foldwise.{name}" for name in find_packages(include=["flows*", "tasks*"])]
setup(packages=[*find_packages(include=["evalcore*"]), *renamed, "foldwise.examples"])
