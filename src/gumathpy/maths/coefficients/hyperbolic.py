"""Made by `python -m tools.fit hyperbolic`."""

# r coth r = 1 + z * P(z), with z = r**2. On [0.0, 0.0300884]; weighted error 2**-28.7 in float32,
# 2**-60.0 in float64.
COTH_TAIL = {
    "float32": (
        "0x1.55551ep-2",
        "-0x1.6aa37cp-6",
    ),
    "float64": (
        "0x1.555555555553ep-2",
        "-0x1.6c16c16bebab1p-6",
        "0x1.1566aaf1a17b5p-9",
        "-0x1.bbd41a228da4p-13",
        "0x1.63757871c1d92p-16",
    ),
}

# cosh r = 1 + z * P(z), with z = r**2. On [0.0, 0.120354]; weighted error 2**-33.2 in float32,
# 2**-58.0 in float64.
COSH_TAIL = {
    "float32": (
        "0x1p-1",
        "0x1.5554e6p-5",
        "0x1.6d4f24p-10",
    ),
    "float64": (
        "0x1.000000000000cp-1",
        "0x1.555555554fd67p-5",
        "0x1.6c16c1863e19ap-10",
        "0x1.a01994ffc7063p-16",
        "0x1.28b1bdb2f6088p-22",
    ),
}

# sinh r = r + r * z * P(z), with z = r**2. On [0.0, 0.120354]; weighted error 2**-34.3 in float32,
# 2**-61.7 in float64.
SINH_TAIL = {
    "float32": (
        "0x1.555556p-3",
        "0x1.110fbep-7",
        "0x1.a2e2f8p-13",
    ),
    "float64": (
        "0x1.5555555555559p-3",
        "0x1.111111110f62ap-7",
        "0x1.a01a01b0204ap-13",
        "0x1.71ddf7b00654p-19",
        "0x1.af5ff2dbebfccp-26",
    ),
}
