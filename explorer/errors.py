"""The errors that evex raises on purpose. Each message is one line that a user can act on."""


class EvexError(Exception):
    """Base class of every expected failure."""


class CancelledError(EvexError):
    """The caller asked for the work to stop."""


class LogChangedError(EvexError):
    """A file no longer holds the bytes that were indexed. `Log.refresh()` catches up."""

    def __init__(self, file: str) -> None:
        super().__init__(file)
        self.file = file

    def __str__(self) -> str:
        return f"{self.file} changed while it was being read; try again"


class QueryError(EvexError):
    """A query that cannot be run. `position` is the offset of the fault in `query`."""

    def __init__(self, message: str, query: str, position: int) -> None:
        super().__init__(message)
        self.query = query
        self.position = position
