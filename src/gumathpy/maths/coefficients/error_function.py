"""Made by `python -m tools.fit error_function`."""

# Where erf changes formula.
ERF_THRESHOLD = "0x1.c0p-1"

# erf(x) = x + x * P(x**2). On [0.0, 0.765625]; weighted error 2**-29.9 in float32, 2**-56.3 in
# float64.
ERF_TAIL = {
    "float32": (
        "0x1.06eba8p-3",
        "-0x1.81274p-2",
        "0x1.ce2d5cp-4",
        "-0x1.b7ff8p-6",
        "0x1.542f58p-8",
        "-0x1.a4a97ep-11",
        "0x1.492fa6p-14",
    ),
    "float64": (
        "0x1.06eba8214db69p-3",
        "-0x1.812746b037a2bp-2",
        "0x1.ce2f21a0461d4p-4",
        "-0x1.b82ce313934dp-6",
        "0x1.565bcd38a71c9p-8",
        "-0x1.c02dbbcbe6a08p-11",
        "0x1.f9a40babc17ddp-14",
        "-0x1.f4e30d84fa1d6p-17",
        "0x1.baabc735809p-20",
        "-0x1.64df7979a974dp-23",
        "0x1.1165021ff5a5ep-26",
        "-0x1.62078867e629fp-30",
    ),
}

# From here on erf rounds to 1.
ERF_LIMIT = {
    "float32": ("0x1p+2",),
    "float64": ("0x1.8p+2",),
}

# Near erfc(ERF_THRESHOLD)**(1/4), with a short square.
ROOT = "0x1.58p-1"

# erfc(x) = (ROOT + P(x - ERF_THRESHOLD))**4, from ERF_THRESHOLD to ERF_LIMIT. Weighted error
# 2**-30.7 in float32, 2**-58.7 in float64.
ROOT_TAIL = {
    "float32": (
        "0x1.410a6ep-7",
        "-0x1.a817d6p-2",
        "-0x1.ed121ep-7",
        "0x1.aae592p-5",
        "-0x1.a98a54p-11",
        "-0x1.5dc35ap-8",
        "0x1.7d556ap-12",
        "0x1.00a004p-11",
        "-0x1.1e1482p-13",
        "0x1.80a2a8p-17",
    ),
    "float64": (
        "0x1.410a6dfe03f4fp-7",
        "-0x1.a817d57be4af1p-2",
        "-0x1.ed10f20bc7b63p-7",
        "0x1.aade32e1945b6p-5",
        "-0x1.9d74dce293914p-11",
        "-0x1.627491c65d798p-8",
        "0x1.ff025ebf8a87dp-12",
        "0x1.7cf5cf6deb5bfp-12",
        "-0x1.f8fde0f394514p-15",
        "-0x1.d07afbcfec44cp-17",
        "0x1.b183208fcda81p-19",
        "0x1.89a2e189df0ffp-22",
        "-0x1.e58947572b4dp-25",
        "-0x1.90c266db773e1p-25",
        "0x1.e90c887b3c62bp-27",
        "-0x1.0ba544543fba3p-29",
        "0x1.fecac71ba3fa6p-32",
        "-0x1.8eb1146df9f4dp-33",
        "0x1.8b95c924f314ep-35",
        "-0x1.d6ba04d608501p-38",
        "0x1.54df8b63b68f8p-41",
        "-0x1.19c8e5427a47fp-45",
        "0x1.9cb0cb2bc9f83p-51",
    ),
}

# From here on erfc rounds to 0.
ERFC_LIMIT = {
    "float32": ("0x1.44p+3",),
    "float64": ("0x1.b4p+4",),
}

# The square root of pi.
SQRT_PI = "0x1.c5bf891b4ef6aa79c3b0520d5db9383fe3921546f63b252dp+0"

# The x at which w = x / (x + KNEE) is 1/2.
KNEE = "0x1.40p+1"

# erfc(x) = e**(-x**2) / (1 + sqrt(pi) x + w * P(w - 1/2)), from 0 to ERFC_LIMIT. Weighted error
# 2**-26.7 in float32, 2**-54.1 in float64.
ERFC_TAIL = {
    "float32": (
        "-0x1.5ff8c6p+0",
        "0x1.858ffp-1",
        "0x1.18ada2p-2",
        "-0x1.862eep-1",
        "0x1.50a0f2p-4",
        "0x1.9e9c38p-1",
        "-0x1.637ceap-2",
        "-0x1.b931c8p-1",
        "0x1.ba452ep-2",
        "0x1.828f28p-1",
    ),
    "float64": (
        "-0x1.5ff8c48be9bdcp+0",
        "0x1.858ff4ef54d07p-1",
        "0x1.18a623c183d5dp-2",
        "-0x1.8634137bdaa91p-1",
        "0x1.56a73afbd4c92p-4",
        "0x1.9f80e34f66a9bp-1",
        "-0x1.7fba9fb21d7d2p-2",
        "-0x1.c80cccccb4a86p-1",
        "0x1.583efdf1e8bffp-1",
        "0x1.018e057e14316p+0",
        "-0x1.f960ce26f81ddp-1",
        "-0x1.2b5e9bd6e4659p+0",
        "0x1.4cf1f62b8de49p+0",
        "0x1.624e258d55ce9p+0",
        "-0x1.91f0a048e4318p+0",
        "-0x1.9ff7233eb8a8cp+0",
        "0x1.bc395fe196559p+0",
        "0x1.d28046b884d7ep+0",
        "-0x1.b7e4b7c3a5447p+0",
        "-0x1.dcfc1388a4ccdp+0",
        "0x1.645199e224df7p+0",
        "0x1.96324ec0d5594p+0",
        "-0x1.542bf170e0eaap-1",
        "-0x1.ac807efc93ecdp-1",
        "-0x1.fe4e39f0f7d13p-6",
    ),
}
