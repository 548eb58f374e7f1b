"""The tests. Folders mirror the source."""
