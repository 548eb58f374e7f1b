"""`numpy.fft`, on gumathpy's arrays. Only the namespace: the routines are elsewhere."""
