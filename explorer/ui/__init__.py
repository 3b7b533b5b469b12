"""The terminal UI. Nothing here reads the disk on the UI thread."""
