"""Model evaluation without Prefect."""
