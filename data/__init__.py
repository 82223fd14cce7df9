"""Example tables and specs, which `foldwise init` copies."""
