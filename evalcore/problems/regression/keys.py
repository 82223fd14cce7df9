"""The shared keys that it takes."""

from evalcore.core.seam.declaring import Keys


class RegressionKeys(Keys):
    """A number. A target of many different numbers is read so."""

    shares = ("coverage", "power", "quantile", "bias_variance")
