"""Reading for classification."""

from evalcore.core.seam.reading import Reading


class BinaryReading(Reading):
    pass


class MulticlassReading(Reading):
    pass
