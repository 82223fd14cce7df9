"""One folder for each kind of problem. `core/seam/` says what a kind must provide."""
