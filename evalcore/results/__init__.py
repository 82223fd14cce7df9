"""An Experiment becomes `result.json` and `details.json`. Start at `summary`."""
