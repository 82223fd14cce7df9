"""The figures of a kind of problem."""


class Drawing:
    pass
