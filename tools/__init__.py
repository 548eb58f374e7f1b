"""Scripts that make and check what the library is built from. Run them with `python -m`."""
