"""Made by `python -m tools.fit quantiles`."""

# The slope of erfinv at 0.
SLOPE = "0x1.c5bf891b4ef6aa79c3b0520d5db9383fe3921546f63b252dp-1"

# The square root of 2.
SQRT_2 = "0x1.6a09e667f3bcc908b2fb1366ea957d3e3adec17512775099p+0"

# The w = -ln(1 - x**2) at which the tail starts.
CENTRAL_END = 8.0

# erfinv(x) = x * (SLOPE + w * P(w)). Weighted error 2**-25.6 up to 8 in float32, 2**-55.0 up to 8
# in float64.
CENTRAL = {
    "float32": (
        (
            "0x0p+0",
            "0x1p+2",
            "0x1.f1f25cp-3",
            "-0x1.e46c6p-9",
            "-0x1.ce0e6ap-11",
            "0x1.632ba4p-13",
            "-0x1.a768a6p-17",
            "-0x1.8afd04p-21",
            "0x1.47fa94p-22",
            "-0x1.00008ep-25",
            "-0x1.105e2ap-30",
            "0x1.11415p-31",
            "-0x1.2bc91cp-35",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p+2",
            "0x1.f1f25c396a41bp-3",
            "-0x1.e46bd2e1ae5a5p-9",
            "-0x1.ce0ebdca24df8p-11",
            "0x1.631e14a244f14p-13",
            "-0x1.a74036d25560fp-17",
            "-0x1.856755cd3ae97p-21",
            "0x1.454e9c1e44668p-22",
            "-0x1.0dfc734c00947p-25",
            "-0x1.13b1b4b5a994cp-31",
            "0x1.43314d0533181p-31",
            "-0x1.466e6cef42e72p-34",
            "0x1.5a097cd304775p-41",
            "0x1.459361efaf3cep-40",
            "-0x1.84e696f8be62cp-43",
            "0x1.560cb689ec404p-48",
            "0x1.45d05532a4f9fp-49",
            "-0x1.cf23faed1b02ep-52",
            "0x1.4cef62f089681p-56",
            "0x1.51f3b674b0632p-58",
            "-0x1.1cc5d13317135p-60",
            "0x1.8bc37e32c98f9p-65",
            "0x1.b5eaf49ad1249p-67",
            "-0x1.06bdef694f1aap-69",
            "-0x1.db7ef2da5131dp-80",
            "0x1.3295420029e1fp-76",
            "-0x1.1531a08c6660dp-80",
        ),
    ),
}

# erfinv(x) = sqrt(w) * (1 + P(ln w)). Weighted error 2**-26.2 up to 4.75 in float32, 2**-56.2 up to
# 6.625 in float64.
TAIL = {
    "float32": (
        (
            "0x1p+1",
            "0x1.bp+1",
            "-0x1.ba540ap-6",
            "0x1.2fe658p-6",
            "-0x1.4dbf4p-8",
            "0x1.62a6b4p-12",
            "0x1.e7c1cep-13",
            "-0x1.96242ep-14",
            "0x1.4eb78ep-16",
            "-0x1.11549p-18",
            "0x1.318fdep-21",
            "0x1.26e2c8p-20",
            "-0x1.12a682p-21",
        ),
    ),
    "float64": (
        (
            "0x1p+1",
            "0x1.6p+1",
            "-0x1.4cba6ee027639p-5",
            "0x1.998b74a1aac2cp-6",
            "-0x1.409db7bd6165dp-8",
            "-0x1.81a5b0ea90551p-11",
            "0x1.5ffdf1304d3cep-11",
            "-0x1.78c3069467abbp-13",
            "0x1.68248248549aap-17",
            "0x1.500731d2befb8p-16",
            "-0x1.4fa19fb8158dbp-16",
            "0x1.95f0478fcfb6bp-17",
            "-0x1.05bee10272e79p-19",
            "-0x1.25c8f9250e94ap-18",
            "0x1.1190a38976be7p-18",
            "-0x1.94a5ea6a2a591p-22",
            "-0x1.ce6833c658b1cp-20",
            "0x1.f6043e86ba039p-21",
            "0x1.b1e46b0b88d5ep-22",
            "-0x1.075be528e029dp-21",
            "-0x1.7f74f59f8ebb5p-25",
            "0x1.530c164e70515p-23",
            "-0x1.4740c8892d08dp-30",
            "-0x1.ce59245b7710cp-26",
        ),
        (
            "0x1.cp+1",
            "0x1.4p+2",
            "-0x1.0731b15fafbcbp-7",
            "0x1.a0904b36b4c9cp-8",
            "-0x1.32fae6a7e894p-9",
            "0x1.07a44383c2f26p-11",
            "-0x1.dad86060571adp-15",
            "-0x1.3b06d2da73bccp-19",
            "0x1.5cfdd79e1179ap-19",
            "-0x1.61a4b2d5077ep-21",
            "0x1.d149c4501c0a9p-24",
            "-0x1.9c88a28f5afd2p-27",
            "0x1.0544c55798c6fp-31",
            "0x1.7a1b22f57ac06p-33",
            "-0x1.f7125fdb60a83p-35",
            "0x1.793c23ed662d4p-37",
            "-0x1.7fb2899ef45cp-40",
            "0x1.70d786900aa2cp-44",
            "0x1.4fc418f9d13f9p-46",
            "-0x1.2df821c0f5cd5p-47",
            "0x1.5ea809c90ab3fp-50",
        ),
    ),
}
