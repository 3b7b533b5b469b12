"""evex: a read-only explorer for AI agents' event history."""

__version__ = "1.0.0"
