"""Made by `python -m tools.fit digamma`."""

# The positive zero of digamma.
ROOT = "0x1.762d86356be3f6e1a9c8865e0a4f06b1535f48637884c0e9p+0"

# digamma(x) = (x - ROOT) * (1 / (ROOT x) + P(x)). Weighted error 2**-24.8 up to 2 in float32,
# 2**-55.2 up to 2 in float64.
NEAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p+0",
            "0x1.21e6bap-1",
            "-0x1.5d3d32p-3",
            "0x1.17c562p-4",
            "-0x1.f194bp-6",
            "0x1.d072fp-7",
            "-0x1.c0233ep-8",
            "0x1.c1bda4p-9",
            "-0x1.a29b6p-10",
            "0x1.304e62p-11",
            "-0x1.9eb45ep-12",
            "0x1.aa459p-12",
            "-0x1.4a73b4p-13",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p+0",
            "0x1.21e6bb3b9ceaep-1",
            "-0x1.5d3d18bc6f608p-3",
            "0x1.17c36b46c89f3p-4",
            "-0x1.f1a5f50bd31eap-6",
            "0x1.d133ae238fdf1p-7",
            "-0x1.bea8272350b57p-8",
            "0x1.b3811ad62c2f6p-9",
            "-0x1.ac9437a3dadb8p-10",
            "0x1.a82fd208253d7p-11",
            "-0x1.a55c87b1dc41p-12",
            "0x1.a3871151bdbd5p-13",
            "-0x1.a25140d8271edp-14",
            "0x1.a17a5fed8bdf9p-15",
            "-0x1.a11aa4621d2e5p-16",
            "0x1.a17e3d90aee9fp-17",
            "-0x1.9f91d1f2d5749p-18",
            "0x1.97c753e0ae433p-19",
            "-0x1.a52a8a167bbd2p-20",
            "0x1.dd1e83e50445p-21",
            "-0x1.92b9d1d460f65p-22",
            "0x1.c9ef5b5f51bf6p-25",
            "-0x1.88e36e2e889a1p-24",
            "0x1.60a2e921d3c18p-23",
            "-0x1.6f5fa9a8a2e9ep-25",
            "-0x1.934c37d61a267p-25",
            "0x1.474a680c2c73cp-27",
            "0x1.3c84ffc3fb3d6p-26",
            "-0x1.e23e9a91ceap-28",
        ),
    ),
}

# digamma(x) = ln x - r / 2 + r**2 * P(r**2), with r = 1 / x. Weighted error 2**-27.5 up to 0.25 in
# float32, 2**-55.6 up to 0.25 in float64.
FAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-3",
            "-0x1.514b0ap-4",
            "0x1.eb38cp-8",
            "-0x1.78a21ep-9",
            "0x1.dbed18p-10",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-3",
            "-0x1.514b05a63f6ddp-4",
            "0x1.eb2333082b007p-8",
            "-0x1.7823220b5bb66p-9",
            "0x1.131acd2724daep-9",
            "-0x1.2b61b31d30409p-9",
            "0x1.ac7709892c55dp-9",
            "-0x1.77005b3bce63cp-8",
            "0x1.7f1d637e0c3afp-7",
            "-0x1.bc4261dd255bcp-6",
            "0x1.1dd23e66176bp-4",
            "-0x1.750db1ad3339ep-3",
            "0x1.e258654be6f0fp-2",
            "-0x1.0eef39f483d2bp+1",
            "0x1.682fce7e293b3p+3",
            "-0x1.9db8ae407924ep+4",
        ),
    ),
}

# pi cot(pi f) = 1 / f + f * P(f**2). Weighted error 2**-26.1 up to 0.25 in float32, 2**-56.6 up to
# 0.25 in float64.
COTANGENT = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.a51a68p+1",
            "-0x1.1511dp+1",
            "-0x1.04acecp+1",
            "-0x1.f9127ep+0",
            "-0x1.2b004p+1",
            "-0x1.84321ap-2",
            "-0x1.6871b8p+2",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.a51a6625307d4p+1",
            "-0x1.151322ac7d5ep+1",
            "-0x1.0470984c26d87p+1",
            "-0x1.010b36a50bbafp+1",
            "-0x1.004130476834cp+1",
            "-0x1.000fde8f5e3c1p+1",
            "-0x1.000982531eb6dp+1",
            "-0x1.ff5f1cb10c7ddp+0",
            "-0x1.035c8c6f23725p+1",
            "-0x1.cce2556b3421fp+0",
            "-0x1.8ba8acd2c800fp+1",
            "0x1.1b2ee7284d0bcp+1",
            "-0x1.a1a9ab5ff5721p+3",
            "0x1.0267e3e25c08cp+4",
            "-0x1.1325106809f89p+4",
        ),
    ),
}

# polygamma(1, x) = r + r**2 / 2 + r**3 * P(r**2), with r = 1 / x. Weighted error 2**-54.8 up to
# 0.25 in float64.
TRIGAMMA = {
    "float64": (
        (
            "0x0p+0",
            "0x1p-3",
            "0x1.4d74bf402f14dp-3",
            "-0x1.d3a100e75ea44p-6",
            "0x1.004fd64f4616p-6",
            "-0x1.db5d2f7f70346p-7",
            "0x1.33477cf8112b4p-6",
            "-0x1.f60f51e6e405dp-6",
            "0x1.e8a9a719b2a44p-5",
            "-0x1.1093fee42954bp-3",
            "0x1.52c0c23615b24p-2",
            "-0x1.ca21724e6d27bp-1",
            "0x1.578d8a4b6b9a5p+1",
            "-0x1.25feca14e0f1fp+3",
            "0x1.9772729577ef2p+4",
            "-0x1.a108da662e948p+4",
            "0x1.309c72e051ae2p+8",
            "-0x1.cda1991bc92f6p+11",
            "0x1.4d4503b36a845p+13",
        ),
    ),
}
