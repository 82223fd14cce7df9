"""The one place that fits: a FitJob becomes a FoldResult."""
