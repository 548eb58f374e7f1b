"""NumPy's namespace, on gumathpy's arrays."""
