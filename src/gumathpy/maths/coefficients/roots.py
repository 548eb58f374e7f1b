"""Made by `python -m tools.fit roots`."""

# (1 - e)**(-1/3) = 1 + e * P(e). On [-0.11, 0.11]; weighted error 2**-17.9 in float32, 2**-17.9 in
# float64.
INVERSE_CBRT_STEP = {
    "float32": (
        "0x1.555418p-2",
        "0x1.ca380ap-3",
        "0x1.65b0dep-3",
    ),
    "float64": (
        "0x1.555418994b977p-2",
        "0x1.ca380e1a47b62p-3",
        "0x1.65aff8fe365ebp-3",
    ),
}
