"""Prefect flows, and the servers that they run on."""

import atexit
import gc
import os

# In a process that Prefect started for one run, spare the collections that the command spares.
if "PREFECT__FLOW_RUN_ID" in os.environ:
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
