"""What a kind of problem adds to the pages and the terminal."""


class Presenting:
    pass
