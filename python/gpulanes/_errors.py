"""The exceptions and warnings that carry the program's messages."""

import inspect
import warnings


class Error(Exception):
    """The program failed. The text is its own message."""

    __module__ = "gpulanes"


class UsageError(Error, ValueError):
    """The program refused an option or its value."""

    __module__ = "gpulanes"


class TraceWarning(UserWarning):
    """Something was skipped, repaired, lost or not found."""

    __module__ = "gpulanes"


class TraceNote(TraceWarning):
    """Nothing is wrong, but the numbers need this to be read rightly, as when they are simulated."""

    __module__ = "gpulanes"


def warn(text: str, category: type[TraceWarning]) -> None:
    """Warns in the name of the line that called into this package."""
    level = 1
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("gpulanes."):
        frame = frame.f_back
        level += 1

    warnings.warn(text, category, stacklevel=level)
