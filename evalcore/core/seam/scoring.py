"""The metrics and the baseline of a kind of problem, and its words in the verdict."""


class Scoring:
    pass
