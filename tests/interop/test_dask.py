import os
import pickle

import dask.array as da
import numpy as np
import pytest
from dask.base import tokenize
from dask.sizeof import sizeof

import gumathpy as gm
from gumathpy.dask import registration
from tests import clusters, floats, processes
from tests.devices import get, put

GRID = np.arange(48, dtype=np.float32).reshape(6, 8)


@pytest.fixture(autouse=True)
def _no_host_copies(monkeypatch):
    monkeypatch.setattr(gm.Array, "__array__", clusters.refuse_host_copy)


@pytest.fixture
def fetch(cluster, device):
    def fetch(lazy):
        assert (type(lazy._meta), lazy._meta.device) == (gm.Array, device)
        result = lazy.compute(scheduler=cluster)
        assert (result.device, result.dtype, result.shape) == (device, lazy.dtype, lazy.shape)
        return get(result)

    return fetch


@pytest.mark.parametrize("modules", ["gumathpy, sys, dask.array", "dask.array, sys, gumathpy"])
def test_dask_knows_our_arrays_whichever_is_imported_first(modules):
    code = f"""
        import {modules}
        print(type(dask.array.ones(2) + gumathpy.ones(2)).__module__)
        print(dask.array.chunk_types.is_valid_chunk_type(gumathpy.Array))
        print(type(dask.array.__loader__).__name__, type(dask.__spec__.loader).__name__)
    """
    assert processes.run(code).split() == ["dask.array.core", "True", *["SourceFileLoader"] * 2]


def test_importing_gumathpy_loads_no_neighbour():
    loaded = processes.run("import sys, gumathpy; gumathpy.dask; print(*sys.modules)").split()
    assert not {"dask", "cloudpickle", "torch", "jax", "xarray", "pandas"} & set(loaded)


def test_chunks_are_computed_in_other_processes(cluster, device):
    x = da.from_array(put(GRID, device), (1, 8))
    ids = x.map_blocks(lambda chunk: chunk * 0 + os.getpid()).compute(scheduler=cluster)
    workers = set(cluster.run(os.getpid).values())
    assert set(np.unique(get(ids)).tolist()) <= workers - {os.getpid()}


CALLS = {
    "NumPy's ufunc": lambda lib, x: np.sqrt(x) * 2,
    "our ufunc": lambda lib, x: lib.subtract(x, x[::-1]),
    "host operand": lambda lib, x: GRID[0] - x,
    "dtype": lambda lib, x: lib.add(x, 1, dtype="float64"),
    "two outputs": lambda lib, x: lib.divmod(x, 5)[1],
    "outer": lambda lib, x: lib.add.outer(x[0], x[1]),
    "sum": lambda lib, x: x.sum(),
    "mean": lambda lib, x: x.mean(0),
    "argmax": lambda lib, x: x.argmax(1),
    "cumsum": lambda lib, x: x.cumsum(1),
    "where": lambda lib, x: np.where(x > 9, x, 0),
    "rows": lambda lib, x: x[[5, 0, 1]],
    "product": lambda lib, x: lib.matmul(x, x.T),
    "gufunc": lambda lib, x: lib.vecdot(*[x.rechunk((-1, 4)) if lib is gm else x] * 2, axis=0),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_built_in_functions_run_on_chunks(call, fetch, device):
    floats.assert_same(fetch(call(gm, da.from_array(put(GRID, device), (3, 4)))), call(np, GRID))


def test_an_array_beside_a_dask_array_is_a_chunk(fetch, device):
    x, row = gm.dask.to_device(da.from_array(GRID, 3), device), put(GRID[0], device)
    for lazy in (x + row, row + x, np.add(row, x), gm.add(row, x)):
        floats.assert_same(fetch(lazy), GRID + GRID[0])


def test_bfloat16_chunks_keep_their_dtype(fetch, device):
    x = da.from_array(put(GRID, device).astype("bfloat16"), 3)
    floats.assert_same(fetch(gm.add(x, x)), floats.narrow(2.0 * GRID.astype(float), "bfloat16"))


def test_users_functions_run_on_chunks(fetch, device):
    @gm.ufunc
    def frexp(a, b):  # Dask has a function of this name
        return a + b, a * b

    @gm.gufunc("(n),()->(n),()")
    def lowered(x, scale):
        return (x - x.min()) * scale, x.max()

    x = gm.dask.to_device(da.from_array(GRID, (2, 8)), device)
    results = gm.ufunc(lambda a: a * a + 1)(x), *frexp(x, 0.5), *lowered(x, 2)
    expected = GRID**2 + 1, GRID + 0.5, GRID * 0.5, (GRID - GRID[:, :1]) * 2, GRID[:, -1]
    for lazy, truth in zip(results, expected, strict=True):
        floats.assert_same(fetch(lazy), truth)


def test_a_notebooks_function_reaches_a_process_that_cannot_import_it():
    code = """
        import pickle, dask, gumathpy as gm
        @gm.ufunc
        def triple(x): return 3 * x
        print(pickle.dumps(triple).hex())
    """
    stored = bytes.fromhex(processes.run(code))
    assert pickle.loads(stored)(GRID).tolist() == (3 * GRID).tolist()
    assert pickle.loads(stored) is pickle.loads(stored)


def test_numpy_chunks_stay_numpys_and_ours_can_become_them(cluster, device):
    x = da.from_array(GRID, 3)
    for lazy in (gm.sqrt(x), gm.dask.to_numpy(gm.sqrt(gm.dask.to_device(x, device)))):
        result = lazy.compute(scheduler=cluster)
        assert type(result) is np.ndarray
        floats.assert_same(result, np.sqrt(GRID))


def test_a_token_names_the_values(device):
    x = put(GRID, device)
    assert tokenize(x) == tokenize(x.copy())
    others = [x, x.reshape(8, 6), x[::-1].copy(), x.view("int32"), x.astype("bfloat16"), x[:0]]
    tokens = set(map(tokenize, others))
    x[3, 3] = 0
    assert len(tokens | {tokenize(x)}) == len(others) + 1


def test_the_digest_sees_each_value_and_its_place(device, monkeypatch):
    monkeypatch.setattr(registration, "_BLOCK", 3)
    arrays = [np.zeros(5), *np.eye(5), *-np.eye(5), np.zeros(4)]
    assert len({tuple(registration.digest(put(x, device))) for x in arrays}) == len(arrays)


def test_sizeof_counts_the_memory(device):
    x = put(GRID, device)
    assert (sizeof(x), sizeof(np.broadcast_to(x, (1000, 6, 8)))) == (GRID.nbytes, GRID.nbytes)


def test_each_random_chunk_is_a_spawned_generators(fetch, device):
    rng = gm.random.default_rng(7, device)
    x, y = (
        gm.dask.random(rng, "normal", 5, 2, size=(5, 6), chunks=3, dtype=np.float32)
        for _ in range(2)
    )
    children = iter(gm.random.default_rng(7).spawn(4))
    blocks = [
        [get(next(children).normal(5, 2, (rows, 3), dtype="float32")) for _ in range(2)]
        for rows in (3, 2)
    ]
    floats.assert_same(fetch(x), np.block(blocks))
    for _ in range(2):
        floats.assert_same(get(x.compute(scheduler="synchronous")), np.block(blocks))
    assert fetch(x - y).all()


def test_bad_arguments_are_refused_before_any_task():
    rng = gm.random.default_rng(7)
    with pytest.raises(ValueError, match="scale"):
        gm.dask.random(rng, "normal", 0, -1, size=4)
    with pytest.raises(ValueError, match=r"draws from .*; got 'spawn'"):
        gm.dask.random(rng, "spawn", size=4)
    with pytest.raises(ValueError, match="scalar parameters"):
        gm.dask.random(rng, "normal", [0, 1], size=2)
    with pytest.raises(TypeError, match="takes a Dask array"):
        gm.dask.to_device(GRID, "cpu")


def test_a_gufunc_refuses_axis_none_on_chunks_too():
    with pytest.raises(TypeError, match="axis= cannot be None"):
        gm.softmax(da.from_array(gm.asarray(GRID), (2, 8)), axis=None)


def test_percentiles_of_chunks_are_those_of_numpy_chunks(monkeypatch):
    monkeypatch.undo()  # Dask merges the chunks' percentiles on the host
    ours, theirs = (da.from_array(x.ravel(), 12) for x in (gm.asarray(GRID), GRID))
    result = da.percentile(ours, [10, 50]).compute(scheduler="sync")
    assert result.tolist() == da.percentile(theirs, [10, 50]).compute(scheduler="sync").tolist()
