"""Made by `python -m tools.fit modified_bessel`."""

# Where the series of I about 0 end.
I_NEAR_END = 2.0

# I0(x) = 1 + x**2 * P(x**2). Weighted error 2**-27.6 up to 4 in float32, 2**-60.3 up to 4 in
# float64.
I0 = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "0x1p-2",
            "0x1.ffffecp-7",
            "0x1.c7225cp-12",
            "0x1.c603b4p-18",
            "0x1.37c48p-24",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "0x1p-2",
            "0x1.ffffffffffffep-7",
            "0x1.c71c71c71c949p-12",
            "0x1.c71c71c70377ep-18",
            "0x1.2345679237e24p-24",
            "0x1.02e858d288b74p-31",
            "0x1.522baa1ad859ep-39",
            "0x1.51d022d418131p-47",
            "0x1.1752063e778bdp-55",
        ),
    ),
}

# I1(x) = x / 2 + x**3 * P(x**2). Weighted error 2**-31.5 up to 4 in float32, 2**-56.0 up to 4 in
# float64.
I1 = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "0x1p-4",
            "0x1.55555p-9",
            "0x1.c71fb2p-15",
            "0x1.6b79ep-21",
            "0x1.9b875ep-28",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "0x1p-4",
            "0x1.55555555555f3p-9",
            "0x1.c71c71c70cf3dp-15",
            "0x1.6c16c1745ff6ep-21",
            "0x1.845c85d698e13p-28",
            "0x1.27e620d7722cap-35",
            "0x1.51d2958aad36p-43",
            "0x1.3a2192e64445cp-51",
        ),
    ),
}

# 1 / sqrt(2 pi).
I_LIMIT = "0x1.9884533d436508d0fcb3c500bab8e2ff4e0a7cc1449c1b63p-2"

# i0e(x) = s * (I_LIMIT + s**2 * P(s)), with s = 1 / sqrt(x). Weighted error 2**-25.9 up to 0.707107
# in float32, 2**-54.5 up to 0.707107 in float64.
I0_FAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1.8p-3",
            "0x1.a0e88ap-5",
            "0x1.7401b6p-7",
            "0x1.20b12ap-5",
            "0x1.f720c4p-6",
            "0x1.823d42p-5",
            "0x1.96c46cp-5",
            "0x1.fb7078p-1",
        ),
        (
            "0x1.8p-2",
            "0x1.18p-1",
            "0x1.0416e6p-4",
            "0x1.320e4ep-4",
            "0x1.6f3236p-4",
            "-0x1.39e1p-1",
            "-0x1.cdad8ep+0",
            "0x1.545e1cp+2",
            "0x1.c3c29p+3",
            "-0x1.cd4a6p+5",
            "-0x1.ae1c22p+5",
            "0x1.742218p+8",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1.4p-3",
            "0x1.9e467aa239f54p-5",
            "0x1.2eb9d8e581cc7p-7",
            "0x1.0c779167b7a74p-5",
            "0x1.6c0ef7652667fp-6",
            "0x1.9b7afed168a77p-5",
            "0x1.17884d2da7365p-4",
            "0x1.2f2f6633c818bp-3",
            "0x1.2f708c2521db5p-2",
            "0x1.6e34720df805p-1",
            "0x1.e2a2f4518d8cdp+0",
            "0x1.a947991c31ee8p+2",
            "0x1.43ca403938994p+2",
            "-0x1.473b2eed406ffp+7",
            "0x1.d61a697da128bp+10",
            "0x1.62415683dd431p+14",
            "-0x1.2fd89c2d79f97p+17",
            "-0x1.59044e95db7d9p+20",
            "0x1.1d120c9347196p+23",
            "0x1.c3c63e73ab9ddp+25",
            "-0x1.298d45b3e9181p+28",
            "-0x1.3cf9e7320a025p+30",
            "0x1.56422596241a1p+32",
            "0x1.664cb849a3d7ap+33",
            "-0x1.6142ccabc2042p+35",
        ),
        (
            "0x1.4p-2",
            "0x1.08p-1",
            "0x1.f5e7cd0cb661p-5",
            "0x1.14be5824567a3p-4",
            "0x1.14de7ed5c9d7ap-3",
            "-0x1.6285be0601c45p-2",
            "-0x1.307f1ae5993aap+1",
            "0x1.aa6e740ecdd4ap+0",
            "0x1.940254be03e63p+4",
            "-0x1.25459cb669f73p+5",
            "-0x1.95d1393c3861ap+7",
            "0x1.5d1ebdba072e3p+9",
            "0x1.f26f4d05e7a81p+8",
            "-0x1.d869f18b669dbp+12",
            "0x1.c05ff59e352f4p+13",
            "0x1.bf0817b4bd3a1p+14",
            "-0x1.918aaa443ae26p+17",
            "0x1.604c7ca94a5adp+18",
            "0x1.2b0d7987112cbp+19",
            "-0x1.284de0bf5a794p+22",
            "0x1.62e40397bb28ep+23",
            "-0x1.56b8f4250c748p+21",
            "-0x1.a98965ba7b702p+26",
            "0x1.d7aefde3a7094p+28",
            "-0x1.ee8c999c4058ep+27",
            "-0x1.fb3881ae1a098p+31",
            "0x1.02c323af61833p+33",
            "0x1.7a5cb02ea250cp+33",
            "-0x1.1d62e38d68936p+35",
        ),
    ),
}

# i1e(x) = s * (I_LIMIT + s**2 * P(s)), with s = 1 / sqrt(x). Weighted error 2**-25.7 up to 0.707107
# in float32, 2**-54.2 up to 0.707107 in float64.
I1_FAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1.8p-3",
            "-0x1.35dcdep-3",
            "-0x1.323f8cp-6",
            "-0x1.d05232p-5",
            "-0x1.559c22p-5",
            "-0x1.0c27f6p-4",
            "-0x1.0f32aap-4",
            "-0x1.26f3b2p+0",
        ),
        (
            "0x1.8p-2",
            "0x1.18p-1",
            "-0x1.5d535ep-3",
            "-0x1.c74c7p-4",
            "-0x1.46f73p-3",
            "0x1.437882p-1",
            "0x1.2a08fap+1",
            "-0x1.3d6c4ep+2",
            "-0x1.1db78cp+4",
            "0x1.c8d618p+5",
            "0x1.27d2b6p+6",
            "-0x1.820ce4p+8",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1.4p-3",
            "-0x1.34c6e6d00f9e7p-3",
            "-0x1.f44f1cbd731b6p-7",
            "-0x1.b4b2197d78195p-5",
            "-0x1.f5a69bdf4cc53p-6",
            "-0x1.14d6d799b0fp-4",
            "-0x1.5f31a53d73f44p-4",
            "-0x1.74097cd9c0ddcp-3",
            "-0x1.684a547e735d6p-2",
            "-0x1.aafa013116153p-1",
            "-0x1.132e586e8e215p+1",
            "-0x1.d84cdbf10681ep+2",
            "-0x1.aacfc8e33e0ecp+2",
            "0x1.510ebf82cf8e8p+7",
            "-0x1.e39d52e47ce8bp+10",
            "-0x1.73b48e1d10ee8p+14",
            "0x1.3615d869c9a37p+17",
            "0x1.6973c48ea3956p+20",
            "-0x1.232806f4b6212p+23",
            "-0x1.d8fb8fd251bfep+25",
            "0x1.2f3367a22c5ccp+28",
            "0x1.4b23dac4cf2e5p+30",
            "-0x1.5c6919770000ep+32",
            "-0x1.7563e5cb25465p+33",
            "0x1.68338e4df12b8p+35",
        ),
        (
            "0x1.4p-2",
            "0x1.08p-1",
            "-0x1.5690c99adc94p-3",
            "-0x1.9817cd3676481p-4",
            "-0x1.a1db7a0e3d895p-3",
            "0x1.38408e2e95f2cp-2",
            "0x1.65b75c8f197f5p+1",
            "-0x1.40db77848bb7bp-1",
            "-0x1.c57b3eb0a4ed1p+4",
            "0x1.ca9fa54df854bp+4",
            "0x1.d8605acb38245p+7",
            "-0x1.51aaa16cbccbdp+9",
            "-0x1.96d915304429ap+9",
            "0x1.f3a36db7a0db7p+12",
            "-0x1.8e6a1c1addf3dp+13",
            "-0x1.1921d0f9246acp+15",
            "0x1.9df1a09920a7dp+17",
            "-0x1.38dbd2da4154bp+18",
            "-0x1.7b4ae945d385p+19",
            "0x1.349486691c2c2p+22",
            "-0x1.508ab375b60fcp+23",
            "-0x1.68030c8fbdc04p+20",
            "0x1.d09e61ca323d6p+26",
            "-0x1.c6cef1c5f443cp+28",
            "0x1.b637e739f5cd9p+26",
            "0x1.01dd3a0765e39p+32",
            "-0x1.d7c7b46e9a318p+32",
            "-0x1.8d2075c30cf4dp+33",
            "0x1.118756b0ee237p+35",
        ),
    ),
}

# Where the series of K about 0 end.
K_NEAR_END = 1.0

# K0(x) = P(x**2) - ln(x) I0(x). Weighted error 2**-26.5 up to 1 in float32, 2**-57.6 up to 1 in
# float64.
K0 = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "0x1.dadb02p-4",
            "0x1.1dadacp-2",
            "0x1.9daefcp-6",
            "0x1.bb3e52p-11",
            "0x1.0317b2p-16",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "0x1.dadb014541eb2p-4",
            "0x1.1dadb014541edp-2",
            "0x1.9dadb01453f5ep-6",
            "0x1.bb90e85e14c51p-11",
            "0x1.f474766ef6444p-17",
            "0x1.5d6b28cdecc4dp-23",
            "0x1.4c1f095735d82p-30",
            "0x1.d195313317642p-38",
        ),
    ),
}

# K1(x) = 1 / x + ln(x) I1(x) + x * P(x**2). Weighted error 2**-26.7 up to 1 in float32, 2**-54.0 up
# to 1 in float64.
K1 = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.3b5b6p-2",
            "-0x1.5dadb8p-4",
            "-0x1.30394p-8",
            "-0x1.d87d02p-14",
            "-0x1.9ade0ep-20",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.3b5b6028a83d6p-2",
            "-0x1.5dadb01454211p-4",
            "-0x1.303ae729fd94cp-8",
            "-0x1.d802af7c4ede2p-14",
            "-0x1.a29180ee4ac83p-20",
            "-0x1.e2137227344f6p-27",
            "-0x1.85e5d06bb33efp-34",
            "-0x1.ec6564c87c9ebp-42",
        ),
    ),
}

# sqrt(pi / 2).
K_LIMIT = "0x1.40d931ff627059657ca41fae722cee2f8cf9f5320b0005a8p+0"

# k0e(x) = s * (K_LIMIT + s**2 * P(s)), with s = 1 / sqrt(x). Weighted error 2**-25.3 up to 1 in
# float32, 2**-55.7 up to 1 in float64.
K0_FAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-1",
            "-0x1.1c6aa6p-3",
            "0x1.de120ap-5",
            "0x1.38187ep-6",
            "-0x1.6aa0fap-5",
            "0x1.c88becp-6",
            "0x1.0cf128p-8",
            "-0x1.8a6a7p-6",
            "0x1.00fce4p-6",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-1",
            "-0x1.1c6a992d2ab93p-3",
            "0x1.de105211bdddap-5",
            "0x1.37d5c5c87f259p-6",
            "-0x1.69db2eb6c29ebp-5",
            "0x1.cd2f0df76ec45p-6",
            "0x1.1554495bda5c7p-9",
            "-0x1.89b602995fd3cp-6",
            "0x1.bb34db8855a76p-6",
            "-0x1.a6db42b40e33p-7",
            "-0x1.1755290b6fe14p-7",
            "0x1.9aeca7b917c18p-6",
            "-0x1.c881b1fa49f6ap-6",
            "0x1.e3d479f565c54p-7",
            "0x1.1c8cff5485645p-7",
            "-0x1.fd697ae97a6d5p-6",
            "0x1.4d091944a66cp-5",
            "-0x1.12c0d8dd7393dp-5",
            "0x1.45dcbb9bd13e3p-7",
            "0x1.5d6c42d8d6c0ap-5",
            "-0x1.c8dc4f70098bp-4",
            "0x1.8e1676b21abb9p-4",
            "0x1.674d184bf8ca4p-5",
            "-0x1.1503028bbda4p-3",
            "0x1.17e62b00ad21p-4",
        ),
    ),
}

# k1e(x) = s * (K_LIMIT + s**2 * P(s)), with s = 1 / sqrt(x). Weighted error 2**-25.1 up to 1 in
# float32, 2**-55.5 up to 1 in float64.
K1_FAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-1",
            "0x1.c1e542p-2",
            "-0x1.a933a8p-4",
            "-0x1.6f8732p-5",
            "0x1.20d9e2p-4",
            "-0x1.27dec4p-5",
            "-0x1.4dfb5ep-7",
            "0x1.1584bap-5",
            "-0x1.4f041ap-6",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-1",
            "0x1.c1e53b53dafd6p-2",
            "-0x1.a932d589b62aap-4",
            "-0x1.6f60d5045e46ap-5",
            "0x1.20719ce353abap-4",
            "-0x1.2acc6e64d2e6bp-5",
            "-0x1.0592ba2b275bap-7",
            "0x1.196ba7830eec7p-5",
            "-0x1.163e956225478p-5",
            "0x1.b0c7a1b89587ep-7",
            "0x1.bf6c5a76a3f28p-7",
            "-0x1.0592fc3cbd8ddp-5",
            "0x1.09c22d16709d3p-5",
            "-0x1.df8799cf442a7p-7",
            "-0x1.b9c2949e5ebdp-7",
            "0x1.38f2c0eb19dcdp-5",
            "-0x1.7e22ea4765a28p-5",
            "0x1.2225d319c1713p-5",
            "-0x1.660e4b153c737p-8",
            "-0x1.bbe8694ce6b0dp-5",
            "0x1.fddea477b9ccbp-4",
            "-0x1.9720e9eea7f2bp-4",
            "-0x1.c94de633b4561p-5",
            "0x1.2fef7747d66c6p-3",
            "-0x1.2a44b97843199p-4",
        ),
    ),
}
