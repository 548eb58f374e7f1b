"""Random programs, as Python source. Each line is tried on plain arrays before it is kept."""

import numpy as np

import gumathpy as gm

DTYPES = ["float32", "float32", "float64", "int32", "float16", "complex64", "uint8"]
SHAPES = [(6, 6), (6, 6), (6,), (3, 6, 6), (6, 3), (36,), (6, 40), (40, 6), ()]
INDICES = np.array([[4, -1, 0, 4, 2, -5], [0, 1, 99, 1, 0, 2]])


def arguments(seed, device):
    """Four arrays, of which the last may alias the first; and indices."""
    rng = np.random.default_rng(seed)
    hosts = [
        (9 * rng.random(SHAPES[rng.integers(len(SHAPES) if i else 2)])).astype(rng.choice(DTYPES))
        for i in range(4)
    ]
    arrays = [gm.asarray(np.array(x, order=rng.choice(["C", "F"])), device=device) for x in hosts]
    first = arrays[0]
    aliases = [first, first[::-1], first[1:], first.T, gm.asarray(first.unwrap()[:, ::-1])]
    arrays[3] = [arrays[3], *aliases][max(rng.integers(-4, 6), 0)]
    return [*arrays, gm.asarray(INDICES.copy(), device=device)]


def _slices(rng, shape):
    def one(n):
        choices = [
            ":",
            ":",
            "1:",
            ":-1",
            "1:-1",
            "2:",
            ":-2",
            "::-1",
            "::2",
            str(rng.integers(n or 1)),
        ]
        return rng.choice(choices) if n else ":"

    return ", ".join(map(one, shape)) or "..."


def _line(rng, names):
    def pick(like=None):
        fitting = [name for name, x in names.items() if like is None or _fits(x, names[like])]
        return fitting[-1 - min(rng.geometric(0.3) - 1, len(fitting) - 1)]

    a = pick()
    b, c, x = pick(a), pick(a), names[a]
    axis, new = rng.integers(max(x.ndim, 1)), f"v{len(names)}"
    key, other = _slices(rng, x.shape), _slices(rng, x.shape)
    op, dtype = rng.choice(["+", "-", "*"]), rng.choice(DTYPES)
    reduction = rng.choice(["sum", "sum", "max", "mean", "argmin", "var"])
    axes = rng.choice([str(axis), str(axis), "None", "(0, -1)"])
    last = ", ".join([":"] * axis + [""])
    values = [
        *[f"{a} {op} {b}", f"{a} {op} 2", f"np.where({a} > {b}, {c}, 1)"] * 2,
        *[f"{a}[{key}]"] * 3,
        *[f"{a}.{reduction}({axes}, keepdims={rng.random() < 0.5})"] * 3,
        f"{a} - {a}.{reduction}({axis}, keepdims=True)",
        f"{a}[{last}1:] {op} {a}[{last}:-1]",
        *(f"{a}.T", f"{a}.reshape(-1)", f"{a}.reshape(3, -1)", f"{a}[None]", f"{a}[..., None]"),
        *(f"{a}.real", f"{a}.imag", f"{a}.view('int32')", f"{a}.astype('{dtype}')"),
        *(f"np.sqrt(abs({a}))", f"divmod({a}, 3)[1]", f"{a}.copy()", f"np.zeros_like({a})"),
        *(f"{a}.cumsum({axis})", f"np.subtract.reduce({a}, {axis})", f"{a}[{last}i[0] % 3]"),
        *[f"{a}[{last}(abs({b}).reshape(-1)[:6] > 2) + i[0] // 2]"] * 2,
        f"np.roll({a}, {rng.integers(-2, 3)}, {axis})",
        f"np.concatenate([{a}, {b}], {axis})",
        f"np.pad({a}, 1, '{rng.choice(['constant', 'edge', 'reflect'])}')",
        *(f"gm.softmax({a}, axis={axis})", f"np.sort({a}, {axis})", f"{a} * host"),
        f"{a} + rng.random({x.shape}, 'float32')",
        f"({a}.astype('int32') & 7) @ ({b}.astype('int32') & 7)",
    ]
    writes = [
        *[f"{a} {op}= {b}", f"{a}[{key}] = {b}[{other}]", f"{a}[{key}] {op}= {a}[{other}]"] * 2,
        f"{a}[{last}1:-1] = {a}[{last}2:] + {a}[{last}:-2]",
        *(f"{a}[{key}] = 3", f"{a}[{a} > 4] = 1", f"{a}[...] = {b}", f"{a}.imag = {b}.real"),
        f"np.add({b}, {c}, out={a}, where={b} > 2, casting='unsafe')",
        f"np.cumsum({a}, {axis}, out={a})",
        f"np.sum({a}, 0, out={a}[0])",
        *(f"np.add.at({a}, i[0] % 3, 1)", f"{a}[i[0] % 3] = 2"),
    ]
    if rng.random() < 0.35:
        return rng.choice(writes)
    return f"{new} = {rng.choice(values)}"


def _fits(x, y):
    return x.ndim <= y.ndim and all(m in (1, n) for m, n in zip(x.shape[::-1], y.shape[::-1]))


def program(seed, length=12):
    """The source of `f(v0, v1, v2, v3, i, rng)`. One in five fails half way."""
    rng = np.random.default_rng(seed)
    *arrays, indices = arguments(seed, "cpu")
    names, lines = {f"v{k}": x for k, x in enumerate(arrays)}, []
    while len(lines) < length:
        line, scope = _line(rng, names), dict(names)
        try:
            exec(line, {**GLOBALS, "i": indices, "rng": gm.random.default_rng(0)}, scope)
        except (TypeError, ValueError, IndexError):
            continue
        if all(x.size <= 4000 for x in scope.values()):
            names = scope
            lines.append(line)
    if rng.random() < 0.2:
        failing = rng.choice(["v0 + np.ones(7)", "v0[i[1] + 0]", "v0[i[1]]", "v0[99]"])
        lines.insert(rng.integers(2, length), failing)
    kept = [name for name in names if rng.random() < 0.3] + [list(names)[-1]]
    body = "\n    ".join([*lines, f"return [{', '.join(kept)}]"])
    return f"def f(v0, v1, v2, v3, i, rng):\n    {body}\n"


GLOBALS = {"np": np, "gm": gm, "host": np.arange(6, dtype="int8"), "__name__": "random_program"}
