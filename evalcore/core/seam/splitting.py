"""What a kind of problem asks of a split, and of the search for structure."""


class Splitting:
    pass
