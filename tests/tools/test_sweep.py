"""The sweep must find the faults that it is there to find."""

import json

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.conformance import Case
from gumathpy.cuda import compiler
from tests import floats
from tests.reference import errors
from tools import accuracy, sweep

STEP = 2**20
"""Eight inputs to a binade, with the zeros, the infinities and small whole numbers among them."""


def run(*arguments, device="cpu"):
    return sweep.main([*map(str, arguments), "--device", device, "--step", str(STEP)])


def test_it_saves_each_worst_error_and_its_input(device, tmp_path):
    path = tmp_path / "sweep.json"
    assert run("sqrt", "--output", path, device=device) == 0
    assert run("lgamma", "frexp", "isnan", "spacing", "--output", path, device=device) == 0
    saved = json.loads(path.read_text())
    assert list(saved) == ["frexp", "isnan", "lgamma", "spacing", "sqrt"]
    assert saved["sqrt"]["count"] == 2**32 // STEP
    x = float.fromhex(saved["sqrt"]["input"])
    gap = abs(float(np.float32(x**0.5)) - x**0.5) / floats.last_place(x**0.5, "float32")
    assert 0.4 < gap == pytest.approx(saved["sqrt"]["error"])


@pytest.mark.parametrize(
    ("name", "at", "wrong"),
    [
        ("cbrt", 8.0, 2 + 2.0**-22),
        ("sqrt", 2.0, 1.4142137),
        ("sin", -0.0, 0.0),
        ("sin", 2.0**-128, 0.0),
        ("sin", np.inf, 0.0),
        ("exp", 1.0, np.nan),
        ("exp", np.inf, np.finfo(np.float32).max),
        ("isinf", 1.0, True),
    ],
)
def test_it_fails_on_one_wrong_result(name, at, wrong, device, monkeypatch, capsys):
    right = Case.run

    def faulty(case, operands):
        x, y = (gm.asarray(a).to_numpy() for a in (operands[0], right(case, operands)[0]))
        y[x.view(np.uint32) == np.float32(at).view(np.uint32)] = wrong
        result = gm.asarray(y, device=device)
        return (result if isinstance(operands[0], gm.Array) else result.unwrap(),)

    monkeypatch.setattr(Case, "run", faulty)
    assert run(name, device=device) == 1
    assert f"ULP at {at} " in capsys.readouterr().out


def test_its_own_spacing_is_numpys():
    (case,) = sweep.swept_cases(["spacing"])
    (x,) = errors.inputs_for(*case, 1000)
    with np.errstate(all="ignore"):
        floats.assert_same(sweep.truths_of(case, floats.widen(x))[0], floats.widen(np.spacing(x)))


def test_its_device_code_compiles(nvrtc):
    kernel = """
    __global__ void kernel(unsigned long long* worst, unsigned bits, double truth) {
        record(worst, error_of(widen(bits), truth, truth, false, true), bits);
    }"""
    assert compiler.cubin(sweep.DEVICE_CODE.read_text() + kernel, 90).startswith(b"\x7fELF")


@pytest.mark.parametrize("names", [["sine"], ["add"], ["sin", "--output", "."]])
def test_it_refuses_what_it_cannot_sweep(names):
    with pytest.raises(SystemExit, match="2"):
        run(*names)


def test_the_accuracy_page_takes_only_a_whole_sweep_of_the_present_function():
    sin, cos = (sweep.swept_cases([name])[0] for name in ("sin", "cos"))
    entry = {
        "error": 0.75001,
        "input": "0x1.8p1",
        "count": 2**32,
        "program": sweep.fingerprint(sin),
    }
    assert accuracy.from_sweep(cos, {"cos": entry}) is None
    assert accuracy.from_sweep(sin, {"sin": entry | {"count": 2**31}}) is None

    findings = {sin: accuracy.from_sweep(sin, {"sin": entry})}
    findings[cos] = accuracy.from_samples(cos.label, size=10, slow_size=10)
    page = accuracy.page(findings, "a GPU", "a command")
    assert "| `sin` | 0.7501 | `3.0` | all | float64 |" in page
    assert f"` | {findings[cos].worst.count:,} | float64 |" in page
