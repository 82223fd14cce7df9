"""Tests that share one `foldwise serve`, which lasts as long as this package's tests do."""
