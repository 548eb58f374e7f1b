"""Made by `python -m tools.fit gamma`."""

# (ln(2 pi) - 1) / 2.
STIRLING_CONSTANT = "0x1.acfe390c97d694d252f240051064808f3ec23e344d162d37p-2"

# ln Gamma(z) = (z - 1/2) ln z - z + ln(2 pi) / 2 + P(1 / z**2) / z. On [0.0, 0.25]; weighted error
# 2**-28.7 in float32, 2**-56.6 in float64.
STIRLING_TAIL = {
    "float32": (
        "0x1.55554ap-4",
        "-0x1.6bc488p-9",
        "0x1.8b567ap-11",
        "-0x1.5cf4f4p-12",
    ),
    "float64": (
        "0x1.555555555553fp-4",
        "-0x1.6c16c16b9c092p-9",
        "0x1.a01a000d068d5p-11",
        "-0x1.3812e4bfc7a98p-11",
        "0x1.b92ecc6e1b066p-11",
        "-0x1.f41ea4c1947fp-10",
        "0x1.9383c8c95a33p-8",
        "-0x1.93b5a006301ddp-6",
        "0x1.aab5d259b11c7p-4",
        "-0x1.9d87e7a6964a7p-2",
        "0x1.4aeeacdde674dp+0",
        "-0x1.932eac9f1843bp+1",
        "0x1.57db47902400bp+2",
        "-0x1.6a127e70d6772p+2",
        "0x1.604444f7bc0f8p+1",
    ),
}

# The slope of ln Gamma at 2: 1 less Euler's constant.
SLOPE_AT_2 = "0x1.b0ee6072093ce16cb90701fbfab4d2a578c4cf14268cff9bp-2"

# ln Gamma(2 + t) = t * (SLOPE_AT_2 + t * P(t)). On [-0.5, 0.5]; weighted error 2**-28.8 in float32,
# 2**-59.2 in float64.
LGAMMA_TAIL = {
    "float32": (
        "0x1.4a34ccp-2",
        "-0x1.13e012p-4",
        "0x1.51342ap-6",
        "-0x1.e3f16cp-8",
        "0x1.79ae94p-9",
        "-0x1.39fbf8p-10",
        "0x1.27f2aap-11",
        "-0x1.e15db8p-13",
    ),
    "float64": (
        "0x1.4a34cc4a60fa6p-2",
        "-0x1.13e001a557603p-4",
        "0x1.51322ac7d8591p-6",
        "-0x1.e404fc2191e5dp-8",
        "0x1.7add6eadcac96p-9",
        "-0x1.38ac5c2a03103p-10",
        "0x1.0b36af69c7c91p-11",
        "-0x1.d3fd4dcccd4ap-13",
        "0x1.a127c7939422cp-14",
        "-0x1.78de213c400e2p-15",
        "0x1.58095442d7987p-16",
        "-0x1.3cc18d85bb807p-17",
        "0x1.26168741ccfcfp-18",
        "-0x1.11905083324bdp-19",
        "0x1.f0eb0359f1109p-21",
        "-0x1.de23afb8d49b6p-22",
        "0x1.25c4a0f5ec418p-22",
        "-0x1.027d3d2b702afp-23",
    ),
}

# sin(pi r) / pi = r + r**3 * P(r**2). On [0.0, 0.25]; weighted error 2**-33.6 in float32, 2**-63.5
# in float64.
SINE_TAIL = {
    "float32": (
        "-0x1.a51a66p+0",
        "0x1.9f9ca6p-1",
        "-0x1.86a584p-3",
        "0x1.abb33ap-6",
        "-0x1.22632cp-9",
    ),
    "float64": (
        "-0x1.a51a6625307d3p+0",
        "0x1.9f9cb402bc44ap-1",
        "-0x1.86a8e4720c447p-3",
        "0x1.ac6805ce429f6p-6",
        "-0x1.33816a4c181ccp-9",
        "0x1.3746f455626a9p-13",
        "-0x1.d411dcee276d5p-18",
        "0x1.0d410c893ad31p-22",
        "-0x1.5ec30e749e88cp-28",
    ),
}
