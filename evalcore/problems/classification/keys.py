"""The keys that only a classification takes."""

from pydantic import Field

from evalcore.core.options import Names
from evalcore.core.seam.declaring import Keys


class MulticlassKeys(Keys):
    class_order: Names = Field(
        [], description="The classes from the lowest up, if they are words that have an order."
    )
