"""A run's tables become PNGs."""


def load_drawing_code(_: object) -> None:
    """For a worker with time to spare: importing matplotlib takes longer than drawing."""
    from evalcore.report.figures import canvas, drawing  # noqa: F401
