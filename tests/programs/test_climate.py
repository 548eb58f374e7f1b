"""A climate anomaly in xarray, from one source for NumPy, `gm.Array` and Dask chunks of it."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gumathpy as gm
from tests import clusters
from tests.devices import get, put

TIME = pd.date_range("2000-01-01", periods=48, freq="MS")
LATITUDE, LONGITUDE = np.linspace(-75, 75, 6), np.arange(0, 360, 45.0)


def observations():
    rng, months = np.random.default_rng(5), np.arange(len(TIME))[:, None, None]
    seasons = 10 * np.sin(np.pi * months / 6) * np.sin(np.radians(LATITUDE))[:, None]
    kelvin = 288 + seasons + 0.02 * months + rng.normal(size=(len(TIME), 6, 8))
    kelvin[rng.random(kelvin.shape) < 0.1] = np.nan
    return kelvin


def climate(data):
    kelvin = xr.DataArray(data, {"time": TIME, "lat": LATITUDE, "lon": LONGITUDE})
    normal = kelvin.groupby("time.month").mean("time")
    anomaly = (kelvin.groupby("time.month") - normal).fillna(0)
    globe = anomaly.weighted(np.cos(np.deg2rad(kelvin.lat))).mean(("lat", "lon"))
    return xr.Dataset(
        {
            "normal": normal,
            "anomaly": anomaly,
            "globe": globe,
            "smooth": globe.rolling(time=12, center=True).mean(),
            "spread": kelvin.rolling(time=3, min_periods=1).std().max("time"),
            "warm": (anomaly > 1).sum("time"),
        }
    )


def check(result, device):
    expected = climate(observations())
    assert list(result) == list(expected)
    for name, values in result.items():
        assert (values.data.device, values.dtype) == (device, expected[name].dtype)
        xr.testing.assert_allclose(values.copy(data=get(values.data)), expected[name], 0, 1e-11)


@pytest.fixture(autouse=True)
def _no_host_copies(monkeypatch):
    monkeypatch.setattr(gm.Array, "__array__", clusters.refuse_host_copy)


def test_the_anomaly_is_numpys(device):
    check(climate(put(observations(), device)), device)


def test_the_anomaly_over_dask_chunks_is_numpys(device, cluster):
    import dask.array as da

    lazy = climate(gm.dask.to_device(da.from_array(observations(), (24, 3, 8)), device))
    assert all(isinstance(values.data, da.Array) for values in lazy.values())
    check(lazy.compute(scheduler=cluster), device)
