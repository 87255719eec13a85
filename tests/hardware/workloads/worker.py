"""CUDA programs for the hardware check: `worker.py MODE ARGUMENT...`. Each prints what it found as a line of JSON."""

from __future__ import annotations

import ctypes
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from driver import Gpu

MILLISECOND = 1_000_000
CAP_VARIABLE = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"
KERNELS_IN_GRAPH = 1_000
COPY_BYTES = 32 << 20

Findings = dict[str, object]


def start_pair(kernel_count: int, *caps: int) -> Findings:
    """Starts the two sharers as descendants. A cap of 0 is none."""
    for flag in Path().glob("ready-*"):
        flag.unlink()

    sharers = []
    for number, cap in enumerate(caps):
        own_cap = {CAP_VARIABLE: str(cap)} if cap else {}
        command = [Path(sys.executable).name, "worker.py", "share", str(number), str(kernel_count)]
        sharers.append(subprocess.Popen(command, env={**os.environ, **own_cap}, stdout=subprocess.PIPE))

    outputs = [sharer.communicate()[0] for sharer in sharers]
    return {"sharers": [json.loads(output) for output in outputs]}


def share(number: int, kernel_count: int) -> Findings:
    """Runs kernels of 5 ms of work, at the same time as the other sharer."""
    gpu = Gpu()
    rounds = gpu.rounds_for(5 * MILLISECOND)

    Path(f"ready-{number}").touch()
    while not Path(f"ready-{1 - number}").exists():
        time.sleep(0.001)

    for index in range(kernel_count):
        gpu.launch(rounds, first_report=index)
    return {"number": number, "reports": gpu.read_reports(kernel_count)}


def fill(milliseconds: int) -> Findings:
    """Fills the GPU with blocks, and notes on which SMs they ran."""
    gpu = Gpu()
    rounds = gpu.rounds_for(MILLISECOND // 10)
    blocks = 2_048

    most_sms = 0
    end = time.monotonic() + milliseconds / 1_000
    while time.monotonic() < end:
        gpu.launch(rounds, blocks=blocks)
        most_sms = max(most_sms, len({report["sm"] for report in gpu.read_reports(blocks)}))
        time.sleep(0.01)
    return {"sms_seen": gpu.sm_count(), "sms_used": most_sms, "kernel_count": gpu.launch_count}


def busy_then_idle(seconds: int) -> Findings:
    """Keeps a kernel running and copies to the GPU at an even rate, and then does nothing for as long."""
    gpu = Gpu()
    rounds = gpu.rounds_for(10 * MILLISECOND)
    size = ctypes.c_size_t(COPY_BYTES)
    source = gpu.make("cuMemAllocHost_v2", size)
    target = gpu.make("cuMemAlloc_v2", size)
    copy_stream = gpu.make("cuStreamCreate", 1)

    copy_count = 0
    began = time.monotonic()
    while time.monotonic() < began + seconds:
        gpu.launch(rounds)
        gpu.call("cuMemcpyHtoDAsync_v2", target, source, size, copy_stream)
        gpu.wait()
        copy_count += 1

    megabytes_per_second = copy_count * COPY_BYTES / 1e6 / (time.monotonic() - began)
    time.sleep(seconds)
    return {"megabytes_per_second": megabytes_per_second}


def exit_in_flight() -> Findings:
    gpu = Gpu()
    rounds = gpu.rounds_for(400 * MILLISECOND)
    for _ in range(3):
        gpu.launch(rounds)
    return {"kernel_count": gpu.launch_count}


def exit_after_reset() -> Findings:
    gpu = Gpu()
    for _ in range(100):
        gpu.launch(1)
    gpu.wait()
    gpu.call("cuDevicePrimaryCtxReset_v2", gpu.device)
    return {"kernel_count": gpu.launch_count}


def launch_for(milliseconds: int) -> Findings:
    """Launches the shortest kernels as fast as it can."""
    gpu = Gpu()
    end = time.monotonic() + milliseconds / 1_000
    while time.monotonic() < end:
        gpu.launch(1)
    gpu.wait()
    return {"kernel_count": gpu.launch_count}


def work_for(milliseconds: int) -> Findings:
    """Runs kernels of one block and 1 ms, one at a time."""
    gpu = Gpu()
    rounds = gpu.rounds_for(MILLISECOND)
    end = time.monotonic() + milliseconds / 1_000
    while time.monotonic() < end:
        gpu.launch(rounds)
        gpu.wait()
    return {"kernel_count": gpu.launch_count}


def replay_graph(replay_count: int) -> Findings:
    gpu = Gpu()
    graph = gpu.capture_graph(KERNELS_IN_GRAPH)

    began = time.monotonic()
    for _ in range(replay_count):
        gpu.call("cuGraphLaunch", graph, gpu.stream)
        gpu.wait()
    return {"kernel_count": replay_count * KERNELS_IN_GRAPH, "seconds": time.monotonic() - began}


def one_of_each() -> Findings:
    """One kernel of three blocks, one memset and one copy."""
    gpu = Gpu()
    gpu.call("cuMemsetD8Async", gpu.reports, 0, ctypes.c_size_t(256), gpu.stream)
    gpu.launch(1_000, blocks=3)
    return {"reports": gpu.read_reports(3)}


if __name__ == "__main__":
    mode, *arguments = sys.argv[1:]
    findings = globals()[mode](*map(int, arguments))
    print(json.dumps({"pid": os.getpid(), **findings}), flush=True)
