"""How a kind of problem makes, fits and asks an estimator."""


class Learning:
    pass
