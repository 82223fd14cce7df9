"""Reading for regression."""

from evalcore.core.seam.reading import Reading


class RegressionReading(Reading):
    pass
