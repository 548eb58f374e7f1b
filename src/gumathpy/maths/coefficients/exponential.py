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

# 2**r = 1 + r ln 2 + r**2 * P(r). On [-0.5, 0.5]; weighted error 2**-28.2 in float32, 2**-57.6 in
# float64.
EXP2_TAIL = {
    "float32": (
        "0x1.ebfbdcp-3",
        "0x1.c6af8ap-5",
        "0x1.3b2deap-7",
        "0x1.5f02fep-10",
        "0x1.415d52p-13",
    ),
    "float64": (
        "0x1.ebfbdff82c5a1p-3",
        "0x1.c6b08d704a0e9p-5",
        "0x1.3b2ab6fba0d18p-7",
        "0x1.5d87fe78a7826p-10",
        "0x1.4309130c4f477p-13",
        "0x1.ffcbfc34b3e84p-17",
        "0x1.62bfcdec6c2b4p-20",
        "0x1.b5259de6ab4eep-24",
        "0x1.e610c3f4f22ecp-28",
        "0x1.e8a09aa5c40efp-32",
    ),
}

# e**r - 1 = r + r**2 / 2 + r**3 * P(r). On [-0.34692, 0.34692]; weighted error 2**-31.1 in float32,
# 2**-61.1 in float64.
EXPM1_TAIL = {
    "float32": (
        "0x1.555554p-3",
        "0x1.5554f8p-5",
        "0x1.1112d6p-7",
        "0x1.6d3a5ap-10",
        "0x1.9e783p-13",
    ),
    "float64": (
        "0x1.5555555555559p-3",
        "0x1.555555555555ap-5",
        "0x1.111111110f71dp-7",
        "0x1.6c16c16c14931p-10",
        "0x1.a01a01af752edp-13",
        "0x1.a01a01aeb1ce9p-16",
        "0x1.71ddf9f01b2ep-19",
        "0x1.27e4cc2b1dc28p-22",
        "0x1.af5b462cb74d5p-26",
        "0x1.1f861d58146f7p-29",
    ),
}
