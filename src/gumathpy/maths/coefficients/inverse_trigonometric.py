"""Made by `python -m tools.fit inverse_trigonometric`."""

# arcsin s = s + s**3 * P(s**2). On [0.0, 0.25]; weighted error 2**-27.6 in float32, 2**-55.3 in
# float64.
ARCSIN_TAIL = {
    "float32": (
        "0x1.5555c8p-3",
        "0x1.330204p-4",
        "0x1.747bb8p-5",
        "0x1.8c3e56p-6",
        "0x1.595c52p-5",
    ),
    "float64": (
        "0x1.555555555539p-3",
        "0x1.333333336e832p-4",
        "0x1.6db6db427818p-5",
        "0x1.f1c72c39de225p-6",
        "0x1.6e89f427ccde9p-6",
        "0x1.1c6be32fc626p-6",
        "0x1.c6fda4b51f05p-7",
        "0x1.8ec38cf8f31e8p-7",
        "0x1.abcd741ee9011p-8",
        "0x1.3ff315a9f8694p-6",
        "-0x1.09cb4466f92bep-6",
        "0x1.0568c19e41f15p-5",
    ),
}

# arctan q = q + q**3 * P(q**2). On [0.0, 0.25]; weighted error 2**-27.5 in float32, 2**-56.8 in
# float64.
ARCTAN_TAIL = {
    "float32": (
        "-0x1.555512p-2",
        "0x1.997b06p-3",
        "-0x1.2249a8p-3",
        "0x1.9ffa6cp-4",
        "-0x1.a3d28ap-5",
    ),
    "float64": (
        "-0x1.5555555555516p-2",
        "0x1.999999999113bp-3",
        "-0x1.249249215da9ap-3",
        "0x1.c71c7090d14bp-4",
        "-0x1.745cf4c8a9cc9p-4",
        "0x1.3b113d97d377ap-4",
        "-0x1.10f31d90ad3a8p-4",
        "0x1.dfe96711a8fd8p-5",
        "-0x1.a39839b12e3dbp-5",
        "0x1.56f5b315d480fp-5",
        "-0x1.c180efe93e129p-6",
        "0x1.4b8738ae675e2p-7",
    ),
}
