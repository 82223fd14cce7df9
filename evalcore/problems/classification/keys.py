"""The keys that only a classification takes."""

from pydantic import Field

from evalcore.core.options import Names
from evalcore.core.seam.declaring import Keys


class BinaryKeys(Keys):
    """Two classes. A target with two values is read so."""

    shares = ("positive", "threshold", "costs", "k", "beta", "bias_variance")


class MulticlassKeys(Keys):
    """Three classes or more. A target of words, or of a few whole numbers, is read so."""

    shares = ("beta", "bias_variance")

    class_order: Names = Field(
        [], description="The classes from the lowest up, if they are words that have an order."
    )
