class Error(Exception):
    """The base of forkscan's errors."""


class DataError(Error, OSError):
    """An input or a dataset is bad, or cannot be read or written."""


class UsageError(Error, ValueError):
    """The options cannot be followed."""


class PositionError(Error, ValueError):
    """A position is not accepted. The message gives its index and the reason."""


# Each of these is also the built-in error that Python has for its kind of mistake, so that either catches it.
class UsageTypeError(UsageError, TypeError):
    """An argument has the wrong type."""


class UsageIndexError(UsageError, IndexError):
    """There is no such row."""


class UsageKeyError(UsageError, KeyError):
    """There is nothing of that name."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put the message in quotes.


class UsageImportError(UsageError, ImportError):
    """An optional package is missing."""
