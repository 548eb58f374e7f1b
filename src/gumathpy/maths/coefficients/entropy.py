"""Made by `python -m tools.fit entropy`."""

# 2 atanh(v) = 2 v + v**3 * P(v**2). Weighted error 2**-29.4 up to 0.111111 in float32, 2**-55.9 up
# to 0.111111 in float64.
ATANH = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "0x1.555556p-1",
            "0x1.99984p-2",
            "0x1.24de42p-2",
            "0x1.ba72d2p-3",
            "0x1.e45cfep-3",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "0x1.555555555554dp-1",
            "0x1.999999999c3b6p-2",
            "0x1.2492492299605p-2",
            "0x1.c71c73227a3b1p-3",
            "0x1.745cd5aaf5165p-3",
            "0x1.3b1b1e58cc0c1p-3",
            "0x1.108ae6b588d03p-3",
            "0x1.edb944391292fp-4",
            "0x1.5ebfcd95db4c1p-4",
            "0x1.5443fce7491e2p-3",
        ),
    ),
}
