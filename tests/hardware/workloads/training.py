"""A PyTorch program with eager steps, a forked DataLoader, pinned copies, graph replay and NVTX ranges.

`training.py STEPS [profile]` prints its timings as a line of JSON. With `profile` it runs under torch.profiler.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
import time
from typing import Any

torch: Any = importlib.import_module("torch")
nvtx = torch.cuda.nvtx

WIDTH = 1_024
BATCH = 256
WARM_UP_STEPS = 20


class Batches:
    """The DataLoader's workers make ranges, in processes that were forked after CUDA started."""

    def __init__(self, count: int) -> None:
        self.count = count

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Any:
        with nvtx.range("load"):
            return torch.full((BATCH, WIDTH), index / self.count)


class Training:
    def __init__(self) -> None:
        layers = []
        for _ in range(4):
            layers += [torch.nn.Linear(WIDTH, WIDTH), torch.nn.GELU(), torch.nn.LayerNorm(WIDTH)]
        self.model = torch.nn.Sequential(*layers).cuda()
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=1e-4)
        self.batch = torch.ones(BATCH, WIDTH).pin_memory()

    def step(self, name: str, batch: Any) -> None:
        with nvtx.range(name):
            with nvtx.range("forward"):
                loss = self.model(batch.cuda(non_blocking=True)).square().mean()
            with nvtx.range("backward"):
                loss.backward()
            with nvtx.range("optimizer"):
                self.optimizer.step()
                self.optimizer.zero_grad()
            torch.cuda.synchronize()

    def time_eager_steps(self, count: int) -> float:
        began = time.perf_counter()
        for index in range(count):
            self.step(f"step {index}", self.batch)
        return (time.perf_counter() - began) / count

    def step_from_loader(self) -> None:
        batches = Batches(WARM_UP_STEPS)
        options = {"batch_size": None, "num_workers": 2, "pin_memory": True, "multiprocessing_context": "fork"}
        for batch in torch.utils.data.DataLoader(batches, **options):
            self.step("warm-up", batch)

    def time_replays(self, count: int) -> float:
        batch = self.batch.cuda()
        graph = torch.cuda.CUDAGraph()
        with torch.no_grad(), torch.cuda.graph(graph):
            self.model(batch)

        began = time.perf_counter()
        for _ in range(count):
            with nvtx.range("replay"):
                graph.replay()
                torch.cuda.synchronize()
        return (time.perf_counter() - began) / count


def train(step_count: int) -> dict[str, float]:
    with nvtx.range("set-up"):
        training = Training()
    training.step_from_loader()
    return {"step_seconds": training.time_eager_steps(step_count), "replay_seconds": training.time_replays(step_count)}


def train_under_profiler(step_count: int) -> dict[str, float]:
    # As in real programs, the profiler starts after CUDA has.
    torch.cuda.init()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        findings = train(step_count)

    kernels = []
    for event in profiler.profiler.kineto_results.events():
        if event.device_type().name == "CUDA" and not event.name().startswith(("Memcpy", "Memset")):
            kernels.append(event.duration_ns())
    return {**findings, "kernel_count": len(kernels), "kernel_sum_ns": sum(kernels)}


if __name__ == "__main__":
    step_count = int(sys.argv[1])
    findings = train_under_profiler(step_count) if sys.argv[2:] == ["profile"] else train(step_count)
    print(json.dumps({"pid": os.getpid(), "torch": torch.__version__, **findings}))
