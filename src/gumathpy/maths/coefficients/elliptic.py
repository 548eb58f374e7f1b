"""Made by `python -m tools.fit elliptic`."""

# K(m) = pi * (1/2 + m * P(m)). Weighted error 2**-26.5 up to 0.5 in float32, 2**-55.6 up to 0.5 in
# float64.
K_NEAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-2",
            "0x1.2bc0e6p-3",
            "0x1.ab340cp-4",
            "0x1.813452p-4",
            "0x1.837fp-4",
            "0x1.9c3a06p-4",
            "0x1.b173ep-4",
            "0x1.254fa2p-3",
            "0x1.efdep-3",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-2",
            "0x1.2bc0e575cb665p-3",
            "0x1.ab34c08308e04p-4",
            "0x1.81339fa467e9ap-4",
            "0x1.82f2e5091ea44p-4",
            "0x1.9d6ebb1b41be5p-4",
            "0x1.cba6d1f2e9a1bp-4",
            "0x1.06b4683837fdep-3",
            "0x1.327bcbbf60b41p-3",
            "0x1.6b33172d64147p-3",
            "0x1.b3c87cbae541ap-3",
            "0x1.081f6de4a88bap-2",
            "0x1.429566f594c57p-2",
            "0x1.8b4a9f07ee5bcp-2",
            "0x1.ef411cfb8be49p-2",
            "0x1.433ad09346118p-1",
            "0x1.5d0e946fa67ccp-1",
            "0x1.23eead93c732ap-1",
            "0x1.c645bf9cf77f3p+0",
            "0x1.b0cce3a7afdb9p+1",
        ),
    ),
}

# K(1 - u) = P(u) - ln(u) K(u) / pi. Weighted error 2**-25.4 up to 0.5 in float32, 2**-54.3 up to
# 0.5 in float64.
K_FAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-2",
            "0x1.69a2f2p+0",
            "0x1.d91f2ep-4",
            "0x1.7db118p-5",
            "0x1.dcb96cp-6",
            "0x1.6fcd4cp-6",
            "0x1.60400cp-6",
            "0x1.3bcca4p-6",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-2",
            "0x1.69a2f171aed81p+0",
            "0x1.d91e9ca2bf607p-4",
            "0x1.7db7f19a90bf5p-5",
            "0x1.ddd8c360f0ec3p-6",
            "0x1.6f15c213e0fcfp-6",
            "0x1.3d56c659483b6p-6",
            "0x1.282fa9bb29bcap-6",
            "0x1.23b2317a0d079p-6",
            "0x1.2ae83001f0e56p-6",
            "0x1.3bb6664b79496p-6",
            "0x1.55a7eff505b1fp-6",
            "0x1.7b6abad466c32p-6",
            "0x1.aab7899b7ac6p-6",
            "0x1.bdee73e0a309dp-6",
            "0x1.f71ca5a52ae2ep-6",
            "0x1.d8a360834b298p-5",
            "0x1.1f13781dda7c1p-4",
        ),
    ),
}

# E(m) = pi / 2 + m * P(m). Weighted error 2**-27.4 up to 0.5 in float32, 2**-55.3 up to 0.5 in
# float64.
E_NEAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-2",
            "-0x1.a741acp-2",
            "-0x1.7cc2e2p-4",
            "-0x1.8fb7d6p-5",
            "-0x1.192fdp-5",
            "-0x1.c3bbbp-6",
            "-0x1.bb0be6p-6",
            "-0x1.1f5bd6p-5",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-2",
            "-0x1.a741acf084277p-2",
            "-0x1.7cc2dfec71cc7p-4",
            "-0x1.8fa5c13273f65p-5",
            "-0x1.195ee32ef31c7p-5",
            "-0x1.cdad2e09ecce5p-6",
            "-0x1.a01a70cb45013p-6",
            "-0x1.8fac0a5c3d59dp-6",
            "-0x1.91edd16a9e94cp-6",
            "-0x1.a27a2affff9f1p-6",
            "-0x1.bf9cbe1b68027p-6",
            "-0x1.e8bf1d9aae1aap-6",
            "-0x1.1113b9d004f46p-5",
            "-0x1.3b5771f2d831bp-5",
            "-0x1.500ac4fc4d08fp-5",
            "-0x1.3749925f5b027p-5",
            "-0x1.44d9e6b3fe8e5p-4",
            "-0x1.17568e68f6b21p-3",
        ),
    ),
}

# (K(u) - E(u)) / (pi u) = P(u). Weighted error 2**-26.9 up to 0.5 in float32, 2**-56.1 up to 0.5 in
# float64.
E_FACTOR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-2",
            "0x1.1c9a7ep-2",
            "0x1.1233bap-3",
            "0x1.c0d632p-4",
            "0x1.b01ba8p-4",
            "0x1.bf38a2p-4",
            "0x1.db1fe4p-4",
            "0x1.4329cp-3",
            "0x1.c7c30ep-3",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-2",
            "0x1.1c9a7e8a180aep-2",
            "0x1.1233fbf051e24p-3",
            "0x1.c0ceba0e9f947p-4",
            "0x1.afbaf769de1c1p-4",
            "0x1.c22bed4e0034dp-4",
            "0x1.ecc39b6c8ea4cp-4",
            "0x1.169b6eed507e3p-3",
            "0x1.4279c72a0ff25p-3",
            "0x1.7bd9af1f66f3ap-3",
            "0x1.c599f47da020ap-3",
            "0x1.11d6ebc6c9639p-2",
            "0x1.4d4c90583cdd9p-2",
            "0x1.982a6e6b3323cp-2",
            "0x1.ffa982b0a6e4ep-2",
            "0x1.457dfc3f150c6p-1",
            "0x1.59dba98a2db7fp-1",
            "0x1.687baf1c86cabp-1",
            "0x1.e9270f6e1bd5fp+0",
            "0x1.7b14ea87787d4p+1",
        ),
    ),
}

# E(1 - u) = 1 + u * (P(u) - ln(u) E_FACTOR(u)). Weighted error 2**-25.2 up to 0.5 in float32,
# 2**-55.9 up to 0.5 in float64.
E_FAR = {
    "float32": (
        (
            "0x0p+0",
            "0x1p-2",
            "0x1.d5f0f6p-2",
            "0x1.20964p-4",
            "0x1.182bc8p-5",
            "0x1.799daep-6",
            "0x1.42216ep-6",
            "0x1.7e40b6p-6",
        ),
    ),
    "float64": (
        (
            "0x0p+0",
            "0x1p-2",
            "0x1.d5f0f7220c207p-2",
            "0x1.2093766dc255p-4",
            "0x1.1837dd4e23d95p-5",
            "0x1.7e7f2c57b8b05p-6",
            "0x1.34ba369a5869fp-6",
            "0x1.138092c96d857p-6",
            "0x1.06dea7afd9f44p-6",
            "0x1.071a24507dda8p-6",
            "0x1.10f65fc49fb63p-6",
            "0x1.232a2cbb701e2p-6",
            "0x1.3d3bf21312e74p-6",
            "0x1.61cf35a536ba9p-6",
            "0x1.97d6cea690ac1p-6",
            "0x1.b2b3e523ba7b2p-6",
            "0x1.92cf9bd61d0fep-6",
            "0x1.a1ccf3bd30667p-5",
            "0x1.678ec26583ce2p-4",
        ),
    ),
}
