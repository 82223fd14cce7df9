"""What a kind of problem adds to the findings, the result and the figures' tables."""


class Examining:
    pass
