"""`numpy.linalg`, on gumathpy's arrays. Only the namespace: the routines are elsewhere."""
