"""The types that pass between the steps of a run, and what every layer shares."""
