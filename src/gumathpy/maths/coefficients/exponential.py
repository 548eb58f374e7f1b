"""Made by `python -m tools.fit exponential`."""

# ln 2.
LN_2 = "0x1.62e42fefa39ef35793c7673007e5ed5e81e6864ce5316c5bp-1"

# e**r = 1 + r + r**2 * P(r). On [-0.34692, 0.34692]; weighted error 2**-28.1 in float32, 2**-57.9
# in float64.
EXP_TAIL = {
    "float32": (
        "0x1.fffffcp-2",
        "0x1.555492p-3",
        "0x1.55588cp-5",
        "0x1.123a9cp-7",
        "0x1.6a87f8p-10",
    ),
    "float64": (
        "0x1.000000000000ap-1",
        "0x1.5555555555508p-3",
        "0x1.55555555505fep-5",
        "0x1.11111111238e7p-7",
        "0x1.6c16c184aa1a1p-10",
        "0x1.a01a014293aaap-13",
        "0x1.a01998d7d4fa2p-16",
        "0x1.71deee5fa6decp-19",
        "0x1.28ae6f03a33cfp-22",
        "0x1.add56257110ecp-26",
    ),
}
