"""The predictions of a run, arranged and measured: by segment, by period, and for drift."""
