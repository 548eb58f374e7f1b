"""What the error bounds leave open in the trigonometric functions and their inverses."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.dtypes import as_dtype
from gumathpy.expr import trace
from gumathpy.expr.evaluate import evaluate
from gumathpy.maths.trigonometric import sin_and_cos
from tests import floats, samples
from tests.devices import get, put
from tests.reference.trigonometric import nearest_to_right_angles

pytestmark = pytest.mark.parametrize("dtype", ["float32", "float64"])


def call(name, device, *inputs):
    return get(gm.apply(name, *(put(x, device) for x in inputs)))


def mixed(*dtypes, size=2000):
    return samples.mixed(np.random.default_rng(0), dtypes, size)


@pytest.mark.parametrize("name", ["sin", "tan", "arcsin", "arctan"])
def test_odd_functions_are_exactly_odd(name, dtype, device):
    (x,) = mixed(dtype)
    floats.assert_same(call(name, device, -x), -call(name, device, x))


def test_cos_is_exactly_even(dtype, device):
    (x,) = mixed(dtype)
    floats.assert_same(call("cos", device, -x), call("cos", device, x))


@pytest.mark.parametrize("name", ["sin", "tan", "arcsin", "arctan"])
def test_tiny_angles_come_back_unchanged(name, dtype, device):
    (x,) = mixed(dtype)
    x = x[abs(x) < np.finfo(dtype).eps]
    floats.assert_same(call(name, device, x), x)


def test_sin_and_cos_reach_one_and_never_pass_it(dtype, device):
    x = nearest_to_right_angles(dtype).astype(dtype)
    sine, cosine = abs(call("sin", device, x)), abs(call("cos", device, x))
    assert np.all(np.maximum(sine, cosine) == 1)


def test_the_hard_points_hold_the_published_worst_case(dtype):
    worst = {"float32": 16367173 * 2.0**72, "float64": 6381956970095103 * 2.0**797}
    assert worst[dtype] in nearest_to_right_angles(dtype)


def test_sin_and_cos_together_match_each_alone(dtype, device):
    (x,) = mixed(dtype, size=50)
    sine, cosine = evaluate(trace(sin_and_cos, [as_dtype(dtype)]), x)
    floats.assert_same(call("sin", device, x), sine)
    floats.assert_same(call("cos", device, x), cosine)


def test_arctan2_gives_the_nearest_angle_on_axes_and_diagonals(dtype, device):
    info = np.finfo(dtype)
    directions = np.array([-1, -0.0, 0, 1], dtype)
    y, x = (grid.ravel() for grid in np.meshgrid(directions, directions))
    expected = np.arctan2(y.astype(float), x.astype(float)).astype(dtype)
    for size in np.array([info.smallest_subnormal, 0.3, 1, 7, info.max, np.inf], dtype):
        far = [np.where(side == 0, side, np.copysign(size, side)) for side in (y, x)]
        floats.assert_same(call("arctan2", device, *far), expected)


def test_arctan2_with_a_run_of_one_is_arctan(dtype, device):
    (y,) = mixed(dtype)
    floats.assert_same(call("arctan2", device, y, np.ones_like(y)), call("arctan", device, y))


def test_inverses_end_at_the_nearest_multiples_of_pi(dtype, device):
    ends = np.array([-1, 0, 1], dtype)
    right_angles = (np.array([-1, 0, 1, 2]) * np.pi / 2).astype(dtype)
    floats.assert_same(call("arcsin", device, ends), right_angles[:3])
    floats.assert_same(call("arccos", device, ends), right_angles[:0:-1])
    floats.assert_same(
        call("arctan", device, np.array([-np.inf, 0, np.inf], dtype)), right_angles[:3]
    )


def test_right_angles_convert_to_degrees_and_back(dtype, device):
    degrees = np.array([-180, 45, 90, 180, 360], dtype)
    radians = (degrees.astype(float) / 180 * np.pi).astype(dtype)
    for name in ("deg2rad", "radians"):
        floats.assert_same(call(name, device, degrees), radians)
    for name in ("rad2deg", "degrees"):
        floats.assert_same(call(name, device, radians), degrees)
