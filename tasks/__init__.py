"""Thin Prefect tasks around the steps of evalcore."""
