"""Made by `python -m tools.fit bessel`."""

# sqrt(2 / pi).
AMPLITUDE = "0x1.9884533d436508d0fcb3c500bab8e2ff4e0a7cc1449c1b63p-1"

# Where the series about 0 end.
NEAR_END = 1.5

# J0(x) = 1 + x**2 * P(x**2). Weighted error 2**-30.7 up to 2.25 in float32, 2**-57.5 up to 2.25 in
# float64.
J0 = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1p-2",
            "0x1.fffffep-7",
            "-0x1.c71b6cp-12",
            "0x1.c6c74cp-18",
            "-0x1.18333ep-24",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1p-2",
            "0x1.ffffffffffff3p-7",
            "-0x1.c71c71c71b4cep-12",
            "0x1.c71c71c6047e8p-18",
            "-0x1.2345670a990cbp-24",
            "0x1.02e81e42ff6c3p-31",
            "-0x1.52093766f5197p-39",
            "0x1.48fa714e86fa9p-47",
        ),
    ),
}

# J1(x) = x / 2 + x**3 * P(x**2). Weighted error 2**-26.5 up to 2.25 in float32, 2**-61.8 up to 2.25
# in float64.
J1 = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1p-4",
            "0x1.5554fp-9",
            "-0x1.c6d8d8p-15",
            "0x1.5f26acp-21",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1p-4",
            "0x1.5555555555553p-9",
            "-0x1.c71c71c71c03ep-15",
            "0x1.6c16c16bab31bp-21",
            "-0x1.845c89a9cc1d7p-28",
            "0x1.27e4cacf41927p-35",
            "-0x1.52100bb5add36p-43",
            "0x1.2543cf96c5557p-51",
        ),
    ),
}

# Y0(x) = 2 / pi * ln(x) J0(x) + P(x**2). Weighted error 2**-26.4 up to 2.25 in float32, 2**-53.9 up
# to 2.25 in float64.
Y0 = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.2e4d6ap-4",
            "0x1.6bbcb6p-3",
            "-0x1.075b42p-6",
            "0x1.1a664ap-11",
            "-0x1.3ee45ap-17",
            "0x1.b662dep-24",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.2e4d699cbd01ep-4",
            "0x1.6bbcb4103428p-3",
            "-0x1.075b1bbf411e3p-6",
            "0x1.1a6206b7af195p-11",
            "-0x1.3e99793d24e21p-17",
            "0x1.bce4a34be9c0bp-24",
            "-0x1.a6ed8fbe6fadfp-31",
            "0x1.2364d8387cdf5p-38",
            "-0x1.26a556e02fbddp-46",
        ),
    ),
}

# Y1(x) = 2 / pi * (ln(x) J1(x) - 1 / x) + x * P(x**2). Weighted error 2**-24.4 up to 2.25 in
# float32, 2**-53.8 up to 2.25 in float64.
Y1 = {
    "float32": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.918662p-3",
            "0x1.bd397ep-5",
            "-0x1.835af6p-9",
            "0x1.2c3b4ap-14",
            "-0x1.fe2a86p-21",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x0p+0",
            "-0x1.91866143cbc8ap-3",
            "0x1.bd3975c75b48fp-5",
            "-0x1.835b97894b4d8p-9",
            "0x1.2c7dbffca890fp-14",
            "-0x1.0a780ab302d99p-20",
            "0x1.32e59bff44ba1p-27",
            "-0x1.f0c9be26369edp-35",
            "0x1.29aed4e72277bp-42",
            "-0x1.fead821c3b47fp-51",
        ),
    ),
}

# |J0 + i Y0| = sqrt(r) * (AMPLITUDE + r**2 * P(r)), with r = 1 / x. Weighted error 2**-25.5 up to
# 0.666667 in float32, 2**-54.9 up to 0.666667 in float64.
MODULUS_0 = {
    "float32": (
        (
            "0x0p+0",
            "0x1.58p-2",
            "-0x1.63d0cep-5",
            "0x1.ce9d52p-6",
            "0x1.f9bcacp-9",
            "-0x1.505baap-5",
            "0x1.21f51cp-4",
            "-0x1.00677ep-4",
            "-0x1.cea0d4p-7",
            "0x1.15d848p-4",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1.58p-2",
            "-0x1.63d0a747538acp-5",
            "0x1.ce93cc4df1e6cp-6",
            "0x1.f7b312871f57ap-9",
            "-0x1.4d300a003255ap-5",
            "0x1.203c4d23bb115p-4",
            "-0x1.31d41461dabdfp-4",
            "0x1.aa0487e0ff31dp-6",
            "0x1.c93dfc587dfeap-4",
            "-0x1.7e30d213291b2p-2",
            "0x1.87546db779d52p-1",
            "-0x1.3258d9f6c9819p+0",
            "0x1.5db3e3de8692ap+0",
            "-0x1.e4c4653d89793p-2",
            "-0x1.b8a521499f46ep+1",
            "0x1.85c3a349f953ep+3",
            "-0x1.1de7e38c53b3ep+4",
            "0x1.5c1a09890a66p+5",
            "-0x1.57ad1766862b3p+8",
            "0x1.5b02b3871dcb9p+9",
            "0x1.4b32288c19f99p+11",
            "-0x1.0c397fb4e4a6p+13",
            "-0x1.2cc30a5e7cccap+14",
            "0x1.377211288004p+16",
            "0x1.15e3476a9c135p+16",
            "-0x1.d7388d7f79e4fp+18",
            "0x1.5311767a90bap+17",
            "0x1.04941c7b6f3f1p+20",
            "-0x1.08bc967baec21p+20",
        ),
    ),
}

# arg(J0 + i Y0) = x - 1 pi / 4 + r * P(r). Weighted error 2**-25.3 up to 0.666667 in float32,
# 2**-54.5 up to 0.666667 in float64.
PHASE_0 = {
    "float32": (
        (
            "0x0p+0",
            "0x1.58p-2",
            "-0x1.e87aep-4",
            "0x1.c91662p-6",
            "0x1.f2976ep-7",
            "-0x1.319f16p-5",
            "0x1.501e88p-5",
            "-0x1.9b4618p-6",
            "-0x1.ec835p-7",
            "0x1.0de8d4p-3",
            "-0x1.3d21b4p-2",
            "0x1.2c162ep-4",
            "0x1.b7edb6p-2",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1.58p-2",
            "-0x1.e87adfced27e4p-4",
            "0x1.c91769e068bdfp-6",
            "0x1.f289515a24b84p-7",
            "-0x1.31f6afc110fe7p-5",
            "0x1.51af3351c3b07p-5",
            "-0x1.7ba27162e2f57p-6",
            "-0x1.6b9644bb336f8p-6",
            "0x1.901f3780cf3a2p-4",
            "-0x1.91b9011813636p-3",
            "0x1.261f4474d84abp-2",
            "-0x1.2f01cd9b66f94p-2",
            "0x1.2114171d2a2a4p-4",
            "0x1.5897261c93f37p-1",
            "-0x1.2a85fc8a19682p+1",
            "0x1.2098f0247cd91p+2",
            "-0x1.efba65897f30ep+2",
            "0x1.37fc86df2bf1p+5",
            "-0x1.4557e144d1af7p+6",
            "-0x1.fd78a16aa9261p+8",
            "0x1.5217b8b9fab4dp+10",
            "0x1.fd8139c429236p+12",
            "-0x1.357228a1d58dcp+14",
            "-0x1.7b6d0daa0fe02p+16",
            "0x1.c13145b087a52p+17",
            "0x1.794101c4917cp+19",
            "-0x1.b8c3022cfc5f5p+20",
            "-0x1.001c1da984e7p+22",
            "0x1.28b61cb69557ap+23",
            "0x1.9b43e432a77edp+23",
            "-0x1.e27846869f5efp+24",
            "-0x1.1b480832520e6p+24",
            "0x1.569251e90ebafp+25",
        ),
    ),
}

# |J1 + i Y1| = sqrt(r) * (AMPLITUDE + r**2 * P(r)), with r = 1 / x. Weighted error 2**-25.0 up to
# 0.666667 in float32, 2**-54.8 up to 0.666667 in float64.
MODULUS_1 = {
    "float32": (
        (
            "0x0p+0",
            "0x1.58p-2",
            "0x1.1809fcp-3",
            "-0x1.ea511p-5",
            "-0x1.6d8f96p-6",
            "0x1.59879cp-4",
            "-0x1.cf4b54p-4",
            "0x1.2c2afep-4",
            "0x1.f83d7ep-5",
            "-0x1.09f226p-3",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1.58p-2",
            "0x1.1809ee0479bc3p-3",
            "-0x1.ea4a4b715c8f1p-5",
            "-0x1.6d26655760987p-6",
            "0x1.57360dbd37795p-4",
            "-0x1.cda3cad623f3fp-4",
            "0x1.777458fbdd4b9p-4",
            "0x1.af017955801f6p-8",
            "-0x1.b946ecf4b3ff5p-3",
            "0x1.1e07eff76d1f7p-1",
            "-0x1.02a72d74b414p+0",
            "0x1.6a023124c2142p+0",
            "-0x1.5653df34c241dp+0",
            "-0x1.e65728ac6e46p-3",
            "0x1.6668520704c88p+2",
            "-0x1.0bd314cfad252p+4",
            "0x1.91f191732454fp+4",
            "-0x1.c20f2161f2e27p+5",
            "0x1.7ba707967b5eep+8",
            "-0x1.64456f4182b88p+9",
            "-0x1.7701c12b34ebfp+11",
            "0x1.1f79319b8013bp+13",
            "0x1.511cd9c44362p+14",
            "-0x1.4c0ca605a77f8p+16",
            "-0x1.4ff71bce3dc2ap+16",
            "0x1.03037d3fd3589p+19",
            "-0x1.44eef2fca085dp+17",
            "-0x1.26410f47bafc1p+20",
            "0x1.25e19c8c796d1p+20",
        ),
    ),
}

# arg(J1 + i Y1) = x - 3 pi / 4 + r * P(r). Weighted error 2**-25.7 up to 0.666667 in float32,
# 2**-53.6 up to 0.666667 in float64.
PHASE_1 = {
    "float32": (
        (
            "0x0p+0",
            "0x1.58p-2",
            "0x1.703238p-2",
            "-0x1.4337e6p-4",
            "-0x1.e89cf6p-5",
            "0x1.8aecd2p-4",
            "-0x1.23c85ep-4",
            "0x1.20173p-7",
            "0x1.223b6cp-4",
            "-0x1.45aa64p-3",
            "0x1.a373bp-2",
            "-0x1.55c218p-1",
            "-0x1.4d2442p-1",
            "0x1.1dd60ep+1",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1.58p-2",
            "0x1.70323886ba838p-2",
            "-0x1.4337d8b096767p-4",
            "-0x1.e89c76f4a6657p-5",
            "0x1.8ae08f7e5ee9bp-4",
            "-0x1.245341077a9ap-4",
            "0x1.3a2c0912c3ad7p-7",
            "0x1.3d66b97331613p-4",
            "-0x1.75302227f5086p-3",
            "0x1.25558db65e647p-2",
            "-0x1.5f33854ea4472p-2",
            "0x1.01361aba1856dp-2",
            "0x1.643d7ce977a9dp-3",
            "-0x1.3fe10831a7261p+0",
            "0x1.ae8f0719d691bp+1",
            "-0x1.7fa395bcecb6ap+2",
            "0x1.3b889ac107904p+3",
            "-0x1.51b09590501e5p+5",
            "0x1.20e1769d3176p+6",
            "0x1.1b9b07a02e3adp+9",
            "-0x1.3d02489c595aep+10",
            "-0x1.145f733b7e4c2p+13",
            "0x1.1eba85569e1eap+14",
            "0x1.9ff77239dbbeep+16",
            "-0x1.af1ed881f9a43p+17",
            "-0x1.9f2fd6869b381p+19",
            "0x1.b05dd0ac77ec6p+20",
            "0x1.1ba719128907fp+22",
            "-0x1.29f47def4ad97p+23",
            "-0x1.cc9392e99c197p+23",
            "0x1.f167f05d405bep+24",
            "0x1.4137d83975acbp+24",
            "-0x1.69821ab1653e9p+25",
        ),
    ),
}
