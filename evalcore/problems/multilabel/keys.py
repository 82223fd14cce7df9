"""The shared keys that it takes."""

from evalcore.core.seam.declaring import Keys


class MultilabelKeys(Keys):
    """Several labels on a row. The `target` is a column of tags, or a column for each label."""

    shares = ("threshold",)
