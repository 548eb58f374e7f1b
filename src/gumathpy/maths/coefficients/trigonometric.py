"""Made by `python -m tools.fit trigonometric`."""

# pi.
PI = "0x1.921fb54442d18469898cc51701b839a252049c1114cf98e8p+1"

# 2 / pi, for the largest float64.
TWO_OVER_PI = (
    "0x1.45f306dc9c882a53f84eafa3ea69bb81b6c52b3278872083fca2c757bd778ac36e48dc74849b"
    "a5c00c925dd413a32439fc3bd63962534e7dd1046bea5d768909d338e04d68befc827323ac7306a6"
    "73e93908bf177bf250763ff12fffbc0b301fde5e2316b414da3eda6cfd9e4f96136e9e8c7ecd3cbf"
    "d45aea4f758fd7cbe2f67a0e73ef14a525d4d7f6bf623f1aba10ac06608df8f6d757p-1"
)

# sin r = r - r**3 * P(r**2). On [0.0, 0.625516]; weighted error 2**-27.8 in float32, 2**-57.8 in
# float64.
SIN_TAIL = {
    "float32": (
        "0x1.555544p-3",
        "-0x1.1106c6p-7",
        "0x1.991c2cp-13",
    ),
    "float64": (
        "0x1.5555555555547p-3",
        "-0x1.111111110f595p-7",
        "0x1.a01a019bb4437p-13",
        "-0x1.71de35263064ap-19",
        "0x1.ae5e25f1b0eecp-26",
        "-0x1.5d803d184a269p-33",
    ),
}

# cos r = 1 - r**2 / 2 + r**4 * P(r**2). On [0.0, 0.625516]; weighted error 2**-32.8 in float32,
# 2**-63.8 in float64.
COS_TAIL = {
    "float32": (
        "0x1.55554ap-5",
        "-0x1.6c0c1cp-10",
        "0x1.99e234p-16",
    ),
    "float64": (
        "0x1.555555555554ap-5",
        "-0x1.6c16c16c14de3p-10",
        "0x1.a01a019c577afp-16",
        "-0x1.27e4f7c8c3378p-22",
        "0x1.1ee9bfac8c245p-29",
        "-0x1.8f97bfdadbd8p-37",
    ),
}

# tan r = (r - r**3 * P(r**2)) / (1 - (2 r / pi)**2). On [0.0, 0.625516]; weighted error 2**-27.7 in
# float32, 2**-56.3 in float64.
TAN_TAIL = {
    "float32": (
        "0x1.26b6aap-4",
        "0x1.cd6c2ap-10",
        "0x1.343ddp-14",
    ),
    "float64": (
        "0x1.26b683335c78fp-4",
        "0x1.cdc982db5d44bp-10",
        "0x1.24633b4d6fcb3p-14",
        "0x1.9576d3cb13d19p-19",
        "0x1.208081b3d18e9p-23",
        "0x1.9b94851c0cdafp-28",
        "0x1.4d59a09ba4d84p-32",
    ),
}
