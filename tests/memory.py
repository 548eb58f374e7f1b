"""How much host memory a call takes."""

import tracemalloc


def peak_bytes(call):
    """The least of several warm runs: other threads, such as a Dask client's, are counted too."""
    call()
    peaks = []
    for _ in range(5):
        tracemalloc.start()
        call()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    return min(peaks)
