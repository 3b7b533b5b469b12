"""One module per producer. Nothing outside this package knows a field name."""

from importlib import import_module

from explorer.formats.base import Context, Format, Head

# In the order in which they are tried. Each module exports `FORMAT`; the last accepts anything.
_MODULES = {
    "flowness": "flowness",
    "generic": "generic",
}
NAMES = tuple(_MODULES)
# What a user can map to a field of a home-made log.
FIELDS = ("task", "time", "level", "message", "type", "actor", "id")


def named(name: str) -> type[Format]:
    """The format of that name, imported on first use to keep start-up short."""
    found: type[Format] = import_module(f"{__name__}.{_MODULES[name]}").FORMAT
    return found


def detect(head: Head, forced: str | None) -> tuple[str, Context]:
    """A file's format name and context."""
    name = forced or (NAMES[-1] if head.fields else next(n for n in NAMES if named(n).recognises(head)))
    return name, named(name).read_context(head)


def is_side_file(path: str) -> bool:
    """Whether a file found in a folder is a producer's bookkeeping rather than a log."""
    return False
