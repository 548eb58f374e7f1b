"""Made by `python -m tools.fit normal`."""

# The square root of pi / 2.
SQRT_HALF_PI = "0x1.40d931ff627059657ca41fae722cee2f8cf9f5320b0005a8p+0"

# The x at which w = x / (x + KNEE) is 1/2.
KNEE = 3.0

# erfcx(x) = 1 / (1 + sqrt(pi) x + w * P(w)). Weighted error 2**-26.0 up to 1 in float32, 2**-56.1
# up to 1 in float64.
ERFCX = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-1",
            "-0x1.762c1cp+0",
            "0x1.1c5ecap+0",
            "-0x1.5e9328p-3",
            "-0x1.9285cap-1",
            "0x1.b2cb6ep-1",
            "0x1.aec1c6p-3",
            "-0x1.317862p+0",
            "0x1.e1da06p-2",
            "0x1.2bd0fap+0",
            "-0x1.50709p-1",
            "-0x1.785c82p-1",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-1",
            "-0x1.762c1cd08603p+0",
            "0x1.1c5e9954dcaccp+0",
            "-0x1.5e873ed19b10cp-3",
            "-0x1.92589cfa93ed8p-1",
            "0x1.b24236c11e468p-1",
            "0x1.9849baf142787p-3",
            "-0x1.2d753292fbaf3p+0",
            "0x1.38fe58caa44c6p-1",
            "0x1.133ab7df2ff92p+0",
            "-0x1.7a5ae2b2f5f34p+0",
            "-0x1.e02684100a6bp-2",
            "0x1.127531886ae93p+1",
            "-0x1.301a4f80339a7p-1",
            "-0x1.2a0c979da6da9p+1",
            "0x1.e71c1bbc10437p+0",
            "0x1.d0a14543d9314p+0",
            "-0x1.8b99d54d60165p+1",
            "-0x1.22ae2c64e04fep-1",
            "0x1.dab6ea676145ap+1",
            "-0x1.1f3410ea8fbacp+0",
            "-0x1.b2c71ba4a5005p+1",
            "0x1.3f16c0a1e13dbp+1",
            "0x1.1721dffb91678p+1",
            "-0x1.457d673db7067p+1",
            "-0x1.79d29718830b7p-1",
            "0x1.2d68be1c5f4a9p+0",
        ),
    ),
}

# Where the series about 0 ends.
DAWSON_NEAR_END = 1.0

# dawsn(x) = x + x**3 * P(x**2). Weighted error 2**-26.9 up to 1 in float32, 2**-59.3 up to 1 in
# float64.
DAWSON_NEAR = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.555546p-1",
            "0x1.110eeap-2",
            "-0x1.37de4p-4",
            "0x1.12f9d4p-6",
            "-0x1.7619bap-9",
            "0x1.38639cp-12",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.5555555555553p-1",
            "0x1.1111111110ff3p-2",
            "-0x1.381381380d511p-4",
            "0x1.1566abbef919dp-6",
            "-0x1.937e10dc8f123p-9",
            "0x1.f09b20cc9f838p-12",
            "-0x1.08daed0403022p-14",
            "0x1.f282462a38fc3p-18",
            "-0x1.a357ce9c34355p-21",
            "0x1.3c2fe31816764p-24",
            "-0x1.98b358644ad53p-28",
            "0x1.5fb695862e8ccp-32",
        ),
    ),
}

# dawsn(x) = P(x). Weighted error 2**-25.0 up to 2.5 in float32, 2**-54.9 up to 2.5 in float64.
DAWSON_MIDDLE = {
    "float32": (
        (
            "0x1p+0",
            "0x1.cp+0",
            "0x1.70101ap-2",
            "-0x1.083856p-2",
            "0x1.794a68p-4",
            "0x1.0867fep-4",
            "-0x1.a40acp-4",
            "0x1.78b008p-5",
            "0x1.e74f74p-8",
            "-0x1.15643ap-6",
            "0x1.5b1be6p-8",
            "0x1.e110b6p-10",
            "-0x1.596afp-10",
        ),
    ),
    "float64": (
        (
            "0x1p+0",
            "0x1.cp+0",
            "0x1.701019df1b119p-2",
            "-0x1.08385a8cdebdap-2",
            "0x1.794a125daae25p-4",
            "0x1.086a86b50aea7p-4",
            "-0x1.a4023f0d3cb12p-4",
            "0x1.787ab94e673f2p-5",
            "0x1.e3249a29f812p-8",
            "-0x1.138621b7c4456p-6",
            "0x1.696194affdacdp-8",
            "0x1.a17e004053cc9p-10",
            "-0x1.b33a315cc0b92p-10",
            "0x1.f4976d8a18457p-13",
            "0x1.b24d3258120cfp-13",
            "-0x1.83e4eb7414bf8p-14",
            "-0x1.b23dea0b139e8p-18",
            "0x1.d0a0bacfbe83cp-17",
            "-0x1.283041e61846p-19",
            "-0x1.3dc3b4800d9bcp-20",
            "0x1.ec20ef8971d15p-22",
            "0x1.971f581c020c2p-25",
            "-0x1.67b8a4c4e9a3ap-25",
        ),
    ),
}

# Where the series in 1 / x starts.
DAWSON_FAR_START = 2.5

# dawsn(x) = r / 2 + r**3 * P(r), with r = 1 / x. Weighted error 2**-26.9 up to 0.4 in float32,
# 2**-54.5 up to 0.4 in float64.
DAWSON_FAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-3",
            "0x1.063f96p-2",
            "0x1.a0b33cp-4",
            "0x1.e7a1b2p-2",
            "0x1.464f06p-1",
            "0x1.1c188cp+1",
            "0x1.ee04b8p+0",
            "0x1.93e13ep+2",
            "0x1.2c313p+8",
        ),
        (
            "0x1p-2",
            "0x1.5p-2",
            "0x1.3db4d2p-2",
            "0x1.264d76p-1",
            "0x1.2f5ba8p+1",
            "-0x1.bf85fap+0",
            "-0x1.6b252p+6",
            "-0x1.aaa144p+7",
            "0x1.2bbbep+11",
            "0x1.483678p+12",
            "-0x1.8d5d8cp+15",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1.8p-4",
            "0x1.037397b7dba06p-2",
            "0x1.2d45e5cb5fc98p-4",
            "0x1.b6d481b122305p-2",
            "0x1.a63681dafdbf8p-2",
            "0x1.769b5759e0ed8p+0",
            "0x1.5a83bef469219p+1",
            "0x1.14df9ea4c9762p+3",
            "0x1.7461fa7b9e3cbp+4",
            "0x1.39f0bf5127ceap+6",
            "0x1.0cb85935cc0a4p+8",
            "0x1.1671acd166437p+10",
            "0x1.6bbf74a22a0acp+11",
            "-0x1.20f01d124b9e5p+13",
            "0x1.6b92f916af981p+18",
            "0x1.0670de1b0771ep+22",
            "-0x1.3b5971051044p+25",
            "-0x1.1f73d34c23e8bp+28",
            "0x1.949daad0b682fp+31",
            "0x1.4c7935cb00c88p+33",
            "-0x1.6de1dd9c94c8ep+36",
        ),
        (
            "0x1.8p-3",
            "0x1.3p-2",
            "0x1.2da82e4708e88p-2",
            "0x1.b99a14a07032bp-2",
            "0x1.0c6127650a14fp+1",
            "0x1.9300bd6847936p+2",
            "-0x1.f2718b83f50f4p+4",
            "-0x1.c7eadf3d9e5ecp+8",
            "-0x1.7d54434c96bdap+8",
            "0x1.003bb3986311ep+14",
            "0x1.4e0339b3f354fp+14",
            "-0x1.1a44b7ecfe27fp+19",
            "0x1.0bb934b31f6bp+16",
            "0x1.1c77177b2b647p+24",
            "-0x1.7c838481eb8b5p+25",
            "-0x1.96425d62de517p+28",
            "0x1.61503f2545e1bp+31",
            "0x1.593c14b874bbep+30",
            "-0x1.583af0c6eab58p+36",
            "0x1.5ccecd94efebdp+38",
            "0x1.b1ce9cc6f968ep+39",
            "-0x1.f10fca7dab04ap+43",
            "0x1.8f807d369518bp+45",
            "0x1.4b2d6e23c63e4p+48",
            "-0x1.515d576868573p+51",
            "-0x1.6218b56e8add8p+51",
            "0x1.dc531b4202038p+55",
            "-0x1.856a3b43c2ca9p+52",
            "-0x1.1fdc8cc7fec8fp+59",
        ),
    ),
}
