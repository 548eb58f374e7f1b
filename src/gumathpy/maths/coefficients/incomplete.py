"""Made by `python -m tools.fit incomplete`."""

# 1 / Gamma(1 + a) = 1 + a * P(a). Weighted error 2**-55.2 up to 1 in float64.
RECIPROCAL_GAMMA = {
    "float64": (
        (
            "0x0p+0",
            "0x1p-1",
            "0x1.06eba8214db69p-2",
            "-0x1.31154fd358bffp-1",
            "0x1.1b7d4b0cc3b2p-3",
            "0x1.2c7a64373f489p-4",
            "-0x1.6edf0f6091861p-5",
            "0x1.589432721e86bp-8",
            "0x1.633745c72deecp-9",
            "-0x1.34fd55a3b759p-10",
            "0x1.1d17d84475024p-13",
            "0x1.13644a371f45fp-15",
            "-0x1.f595823f053c2p-17",
            "0x1.1a4279a962f3dp-19",
            "0x1.cd6279dab4656p-24",
            "-0x1.a745e465197e2p-24",
            "0x1.1f937c3d44014p-26",
        ),
    ),
}

# -ln(1 - t) = t + t**2 / 2 * (1 + t * P(t)). Weighted error 2**-54.0 up to 0.25 in float64.
LOG_EXCESS = {
    "float64": (
        (
            "-0x1p-2",
            "0x0p+0",
            "0x1.5555555555555p-1",
            "0x1.ffffffffffffep-2",
            "0x1.99999999999dep-2",
            "0x1.55555555559f2p-2",
            "0x1.24924924add43p-2",
            "0x1.ffffffffb7611p-3",
            "0x1.c71c7190c81b3p-3",
            "0x1.999999979f705p-3",
            "0x1.745d2c0d97127p-3",
            "0x1.55555eaffdf3dp-3",
            "0x1.3b0f94bf2f9d9p-3",
            "0x1.248f9b57417bcp-3",
            "0x1.11867ae9a9e9dp-3",
            "0x1.005a8c35b9f08p-3",
            "0x1.d30e040ba2ab1p-4",
            "0x1.ba7f2f415960ep-4",
            "0x1.15e4adfce0524p-3",
            "0x1.05641a580a2cap-3",
        ),
    ),
}

# The least a for Temme's expansion.
TEMME_START = 128.0

# The greatest |eta| for it.
TEMME_REACH = 0.40625

# Temme's c_0 = P(eta). Weighted error 2**-56.3 up to 0.40625 in float64.
_TEMME_0 = {
    "float64": (
        (
            "-0x1.ap-2",
            "0x0p+0",
            "-0x1.5555555555555p-2",
            "0x1.555555555556ap-4",
            "-0x1.e573ac901ecddp-7",
            "0x1.2f684bd9dcabcp-10",
            "0x1.71de3a586975p-12",
            "-0x1.76e06f9a8779ep-13",
            "0x1.48c5871178db8p-15",
            "-0x1.255518e1f35d8p-19",
            "-0x1.f1af23588eb9ap-20",
            "0x1.bdb0023c10016p-21",
            "-0x1.7bf2f0194e078p-23",
            "0x1.2b17e9b7cf205p-28",
            "0x1.7c0dbcfe46f7fp-27",
        ),
    ),
}

# Temme's c_1 = P(eta). Weighted error 2**-56.3 up to 0.40625 in float64.
_TEMME_1 = {
    "float64": (
        (
            "-0x1.ap-2",
            "0x0p+0",
            "-0x1.e573ac901e77ap-10",
            "-0x1.c71c71c746ffcp-9",
            "0x1.5ac056b031524p-9",
            "-0x1.0394f6c853ee9p-10",
            "0x1.af834393ed132p-13",
            "-0x1.afd8b8305c54fp-22",
            "-0x1.2fa44b5d5b593p-16",
            "0x1.00cec7fe6a401p-17",
            "-0x1.b106c3cb870d1p-20",
            "-0x1.708338a754007p-26",
            "0x1.346c8ccbd3b8ap-23",
        ),
    ),
}

# Temme's c_2 = P(eta). Weighted error 2**-55.2 up to 0.40625 in float64.
_TEMME_2 = {
    "float64": (
        (
            "-0x1.ap-2",
            "0x0p+0",
            "0x1.0ee643b99a1ap-8",
            "-0x1.5f7268c993123p-9",
            "0x1.948b0f7671194p-11",
            "0x1.0d84793082ed4p-19",
            "-0x1.c2536b817de9ap-14",
            "0x1.bc325f8b79821p-15",
            "-0x1.ac736dde8491ap-17",
            "-0x1.ac8f53427c61bp-23",
            "0x1.7fba7652fb417p-20",
        ),
    ),
}

# Temme's c_3 = P(eta). Weighted error 2**-54.5 up to 0.40625 in float64.
_TEMME_3 = {
    "float64": (
        (
            "-0x1.ap-2",
            "0x0p+0",
            "0x1.547d936e0d24dp-11",
            "0x1.e13b654e5e4b8p-13",
            "-0x1.ebfaaf5270239p-12",
            "0x1.18ddfc3a33acfp-12",
            "-0x1.3d5c494334c1cp-14",
            "-0x1.f80d9d64aeaacp-20",
            "0x1.8330273b95a5cp-17",
        ),
    ),
}

# Temme's c_4 = P(eta). Weighted error 2**-54.0 up to 0.40625 in float64.
_TEMME_4 = {
    "float64": (
        (
            "-0x1.ap-2",
            "0x0p+0",
            "-0x1.c3e07bb3182efp-11",
            "0x1.9b3d4167c325cp-11",
            "-0x1.39c69b3aefa48p-12",
            "-0x1.43a444c45b0a4p-17",
            "0x1.2207917f99e92p-14",
        ),
    ),
}

# Temme's c_5 = P(eta). Weighted error 2**-54.1 up to 0.40625 in float64.
_TEMME_5 = {
    "float64": (
        (
            "-0x1.ap-2",
            "0x0p+0",
            "-0x1.61642a663f531p-12",
            "-0x1.8bda0d44f8dd2p-14",
            "0x1.2e228f4a630e4p-12",
        ),
    ),
}

# Temme's c_6 = P(eta). Weighted error 2**-54.9 up to 0.40625 in float64.
_TEMME_6 = {
    "float64": (
        (
            "-0x1.ap-2",
            "0x0p+0",
            "0x1.21d3ef244811ep-11",
        ),
    ),
}

TEMME = (_TEMME_0, _TEMME_1, _TEMME_2, _TEMME_3, _TEMME_4, _TEMME_5, _TEMME_6)
