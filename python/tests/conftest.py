"""Small traces for the tests, which run the real program on them."""

import json
from pathlib import Path

import gpulanes
import pytest

SAMPLES = Path(__file__).parents[2] / "sample-traces"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def samples():
    return SAMPLES


@pytest.fixture
def shared():
    """Two simulated MPS clients."""
    return gpulanes.open(SAMPLES / "mps-70-30.gpulanes")


@pytest.fixture
def write_trace():
    """Writes a trace of PyTorch. Each name is a step of 1 ms, which launches that kernel for 100 µs, and a copy."""

    def write(path, names=("gemm", "gemm", "relu"), pid=41, rank=0, kernel_us=100):
        events = []

        def add(category, name, start, duration, is_on_gpu=False, **arguments):
            place = {"pid": 0, "tid": 7} if is_on_gpu else {"pid": pid, "tid": pid}
            if is_on_gpu:
                arguments.update(device=0, stream=7)
            events.append(dict(ph="X", cat=category, name=name, ts=start, dur=duration, args=arguments, **place))

        for step, name in enumerate(names):
            start = 1_000_000 + 1000 * step
            launch = 2 * step + 1
            copy = launch + 1

            add("user_annotation", f"ProfilerStep#{step}", start, 1000)
            add("cpu_op", "aten::mm", start + 5, 30, **{"Input Dims": [[2, 3]], "Input type": ["float"]})
            add("cuda_runtime", "cudaLaunchKernel", start + 10, 5, correlation=launch)
            add("kernel", name, start + 50, kernel_us, True, correlation=launch, grid=[8, 1, 1], block=[64, 1, 1])
            add("cuda_runtime", "cudaMemcpyAsync", start + 500, 5, correlation=copy)
            add("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", start + 600, 10, True, correlation=copy, bytes=4096)

        document = {
            "schemaVersion": 1,
            "baseTimeNanoseconds": 1_774_000_000 * 10**9,
            "distributedInfo": {"rank": rank},
            "traceEvents": events,
        }
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(document))
        return path

    return write


@pytest.fixture
def trace(write_trace):
    return gpulanes.open(write_trace("train.json"))
