import numpy as np
import pytest

from tests import processes


def test_importing_loads_no_compiler_and_no_heavy_dependency():
    code = "import sys, gumathpy; print(*sys.modules)"
    assert not {"numba", "llvmlite", "cupy", "ml_dtypes"} & set(processes.run(code).split())


def test_cuda_without_a_gpu_is_an_error_and_no_fall_back(nvrtc):
    code = "import gumathpy; gumathpy.asarray([1.0], device='cuda')"
    printed = processes.run(code, status=1, CUDA_VISIBLE_DEVICES="")
    assert "gumathpy.DeviceError: no GPU can be used" in printed
    assert "install driver" in printed


def test_the_quickstart_runs_on_a_file(tmp_path):
    np.save(tmp_path / "data.npy", np.array([[0, 1.5, np.nan], [-3, 1e30, np.inf]]))
    assert "sha256" in processes.python("examples/quickstart.py", tmp_path / "data.npy")
    assert "cannot read" in processes.python(
        "examples/quickstart.py", tmp_path / "no.npy", status=1
    )


def test_importing_leaves_the_planner_and_the_recorder_for_later():
    code = """
        import sys, gumathpy as gm
        later = {f"gumathpy.{name}" for name in ("plan.planner", "fused.replaying", "handwritten")}
        print(len(later & set(sys.modules)), {"jit", "register"} <= set(dir(gm)))
        print(gm.jit(lambda x: x + 1)(gm.ones(1)).item(), callable(gm.register))
    """
    assert processes.run(code).split() == ["0", "True", "2.0", "True"]


@pytest.mark.parametrize("call", ["np.asarray([0], like=x)", "np.zeros(1, dtype=int, like=x)"])
def test_like_decides_the_device_in_the_call_that_loads_the_routines(call, device):
    code = f"""
        import numpy as np, gumathpy as gm
        x = gm.asarray([1], device={device!r})
        print((y := {call}).device, y.tolist())
    """
    other = "cuda" if device == "cpu" else "cpu"
    assert processes.run(code, GUMATHPY_DEVICE=other).split() == [device, "[0]"]
