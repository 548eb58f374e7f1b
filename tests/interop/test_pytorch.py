import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put

GRID = np.arange(12, dtype=np.float32).reshape(3, 4)


@gm.ufunc
def sum_and_product(a, b):
    return a + b, a * b


@pytest.mark.parametrize("name", floats.ALL)
@pytest.mark.filterwarnings("ignore:ComplexHalf support is experimental")
def test_every_dtype_is_shared_both_ways(name, torch, device):
    host = floats.narrow(GRID * (1 - 1j), name) if name in floats.COMPLEXES else None
    if host is None:
        host = (
            floats.narrow(GRID.astype(float), name) if name in floats.FLOATS else GRID.astype(name)
        )
    x = put(host, device)
    tensor = torch.from_dlpack(x.T)
    assert (tensor.dtype, str(tensor.device)) == (getattr(torch, name), device)
    back = gm.asarray(tensor)
    assert torch.from_dlpack(back).data_ptr() == tensor.data_ptr()
    floats.assert_same(get(back), host.T)
    copied = gm.apply("copy", tensor)
    assert (copied.dtype, copied.device, copied.stride()) == (tensor.dtype, tensor.device, (1, 4))
    floats.assert_same(get(gm.asarray(copied)), host.T)


def test_bfloat16_has_the_same_values_on_both_sides(torch, device):
    tensor = torch.tensor([1.5, -3e38], dtype=torch.bfloat16, device=device)
    assert gm.asarray(tensor).tolist() == tensor.tolist()
    assert gm.multiply(tensor, 0.5).tolist() == [value / 2 for value in tensor.tolist()]


CALLS = {
    "scalar": lambda lib, x: lib.multiply(x[1:, ::2], 2),
    "host operand": lambda lib, x: lib.add(GRID[0], x),
    "0-d": lambda lib, x: lib.negative(x[1, 1]),
    "empty": lambda lib, x: lib.negative(x[:0]),
    "keyword": lambda lib, x: lib.add(x, x, dtype="float64"),
    "reduce": lambda lib, x: lib.add.reduce(x, axis=1, where=x > 2),
    "reduce all": lambda lib, x: lib.maximum.reduce(x, None, initial=x[1, 1]),
    "accumulate": lambda lib, x: lib.add.accumulate(x, 1),
    "reduceat": lambda lib, x: lib.add.reduceat(x, [0, 2]),
    "outer": lambda lib, x: lib.multiply.outer(x[0], x[1]),
    "gufunc": lambda lib, x: lib.vecdot(x, x),
    "product": lambda lib, x: lib.matmul(x, x.T),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_tensors_in_give_a_tensor_out(call, torch, device):
    for _ in range(2):
        result = call(gm, torch.tensor(GRID, device=device))
        assert (type(result), str(result.device)) == (torch.Tensor, device)
        floats.assert_same(result.cpu().numpy(), call(np, GRID))


def test_users_functions_and_nn_give_tensors(torch, device):
    tensor = torch.tensor(GRID, device=device)
    total, product = sum_and_product(tensor, 3)
    assert torch.equal(total, tensor + 3)
    assert torch.equal(product, tensor * 3)
    assert torch.equal(gm.nn.take_rows(tensor, torch.tensor([2, 0], device=device)), tensor[[2, 0]])


def test_a_tensor_is_written_in_place(torch, device):
    tensor, expected = torch.tensor(GRID, device=device), GRID.copy()
    for lib, x in ((gm, tensor), (np, expected)):
        row = x[0]
        assert lib.negative(x, out=x, where=x > 5) is x
        assert lib.add.reduce(x[1:], out=row) is row
        assert lib.add(row, 1, row) is row
        assert lib.add.at(x, [1, 1], 10) is None
    floats.assert_same(tensor.cpu().numpy(), expected)


@pytest.mark.parametrize("randomly", [False, True])
def test_autograd_notices_that_a_saved_tensor_was_overwritten(randomly, torch, device):
    weights, data = torch.ones(3, device=device, requires_grad=True), torch.ones(3, device=device)
    loss = (weights * data).sum()
    if randomly:
        gm.random.default_rng(0, device).random(out=data)
    else:
        gm.negative(data, out=data)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_an_array_beside_a_tensor_gives_an_array(torch, device):
    x, tensor = put(GRID, device), torch.tensor(GRID, device=device)
    for result in (x + tensor, tensor + x, np.add(x, tensor), gm.add(tensor, put(GRID, "cpu"))):
        assert result.device == device
        floats.assert_same(get(result), 2 * GRID)
    x[0] = tensor[2]
    floats.assert_same(get(x[torch.tensor([1, 0], device=device)]), GRID[1:])


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_cupy_beside_a_tensor_gives_a_tensor(torch, device):
    for place in ("cpu", device):
        result = gm.add(put(GRID, device).unwrap(), torch.tensor(GRID, device=place))
        assert torch.equal(result, torch.tensor(2 * GRID, device=device))


def test_lazy_tensors_are_resolved_and_never_written(torch, device):
    z = torch.tensor([1 + 2j, 3 - 4j], device=device)
    assert gm.positive(z.conj()).tolist() == [1 - 2j, 3 + 4j]
    assert gm.asarray(z.conj().imag).tolist() == [-2, 4]
    with pytest.raises(ValueError, match="read-only"):
        gm.negative(z, out=z.conj())
    with pytest.raises(ValueError, match="read-only"):
        gm.asarray(z.conj())[0] = 0
    with pytest.raises(ValueError, match="read-only"):
        gm.negative(z, out=z[:1].expand(2))


REFUSED = {
    "dense tensors.*sparse_coo": lambda torch, x: x.to_sparse(),
    "is on meta": lambda torch, x: x.to("meta"),
    "float8_e5m2": lambda torch, x: x.to(torch.float8_e5m2),
}


@pytest.mark.parametrize(("words", "spoil"), REFUSED.items(), ids=range(len(REFUSED)))
def test_a_tensor_that_cannot_be_used_is_refused(words, spoil, torch, device):
    tensor = spoil(torch, torch.ones(3, device=device))
    for call in (gm.asarray, gm.sin, gm.add.reduce, lambda t: gm.sin(GRID[:, 0], out=t)):
        with pytest.raises(TypeError, match=words):
            call(tensor)


def test_an_array_cannot_wrap_a_tensor_that_requires_a_gradient(torch, device):
    with pytest.raises(TypeError, match=r"requires a gradient.*detach\(\)"):
        gm.asarray(torch.ones(3, device=device, requires_grad=True))


def test_a_tensor_with_no_memory_and_a_masked_neighbour_are_refused(torch, device):
    tensor = torch.ones(3, 2, device=device)
    with pytest.raises(TypeError, match="no memory of its own"):
        torch.vmap(gm.sin)(tensor)
    with pytest.raises(TypeError, match="no mask"):
        gm.add(tensor, np.ma.array([1, 2]))


def test_a_tensor_that_is_resized_leaves_no_array_on_freed_memory(torch, device):
    tensor = torch.ones(1000, device=device)
    x = gm.asarray(tensor[10:])
    view = x[::2]
    assert float(view.sum()) == 495
    if device == "cpu":
        with pytest.raises(RuntimeError, match="not resizable"):
            tensor.resize_(10**6)
        assert float(view.sum()) == 495
        return
    assert type(x.unwrap()).__name__ == "ndarray"
    tensor.resize_(10**6)
    for use in (view.sum, x.to_numpy, x.unwrap, lambda: x.fill(0), gm.jit(lambda: view + 1)):
        with pytest.raises(RuntimeError, match="resized"):
            use()
    assert float(gm.asarray(tensor)[:1000].sum()) == 1000


def test_a_call_leaves_its_tensors_resizable(torch, device):
    tensor = torch.ones(3, device=device)
    gm.negative(tensor, out=tensor)
    assert tensor.resize_(10**5)[:3].tolist() == [-1] * 3
