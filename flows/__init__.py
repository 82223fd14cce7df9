"""Prefect flows, and the servers that they run on."""
