"""The Event pane: one record as a foldable JSON tree, read lazily from its bytes."""

from explorer.ui.body.selection import Selection
from explorer.ui.body.view import BodyView

__all__ = ["BodyView", "Selection"]
