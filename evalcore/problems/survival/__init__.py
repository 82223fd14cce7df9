"""Time to an event, where some rows left before it was seen."""
