"""How a kind of problem reads its truth, and logged predictions, from a table."""


class Reading:
    pass
