"""Made by `python -m tools.fit precise`."""

# 2 atanh(u / 2) = u + u**3 * P(u**2). On [0.0, 0.117773]; weighted error 2**-35.2 in float32,
# 2**-66.6 in float64.
ATANH_TAIL = {
    "float32": (
        "0x1.555554p-4",
        "0x1.999c26p-7",
        "0x1.23d3e2p-9",
        "0x1.f13a3cp-12",
    ),
    "float64": (
        "0x1.5555555555555p-4",
        "0x1.9999999999d11p-7",
        "0x1.24924924397ebp-9",
        "0x1.c71c724b68c66p-12",
        "0x1.745ce1c7fbea6p-14",
        "0x1.3b2024aa6f18ap-16",
        "0x1.0f67400c77391p-18",
        "0x1.0f0dfc36a9d04p-20",
    ),
}
