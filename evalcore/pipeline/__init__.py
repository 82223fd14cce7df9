"""The steps of a run, and the plain driver that calls them in order."""
