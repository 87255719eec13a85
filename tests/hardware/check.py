#!/usr/bin/env python3
"""Checks gpulanes on a real GPU: records two CUDA processes, with and without MPS, and compares with CUDA's events.

It needs the NVIDIA driver, a libcupti and Python 3.9, and no root or CUDA compiler. Its MPS daemon has private
folders, and no setting of the card is changed.
"""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

KERNEL_COUNT = 200
KERNEL_NS = 10_000_000
CAPS = (70, 30)
CONTROL = "nvidia-cuda-mps-control"

# Spins on the GPU's own nanosecond timer, which also runs while the kernel is switched out.
SPIN = b"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry spin(.param .u64 length) {
    .reg .u64 now, deadline;
    .reg .pred early;
    ld.param.u64 deadline, [length];
    mov.u64 now, %globaltimer;
    add.u64 deadline, deadline, now;
again:
    mov.u64 now, %globaltimer;
    setp.lt.u64 early, now, deadline;
    @early bra again;
    ret;
}
"""


def work(folder: Path, number: int) -> None:
    """One CUDA process. It writes its pid, and the time that CUDA's events give its kernels."""
    cuda = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if (status := getattr(cuda, name)(*arguments)) != 0:
            sys.exit(f"{name} failed with CUDA error {status}")

    def made_by(name: str, *arguments: object) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        call(name, ctypes.byref(handle), *arguments)
        return handle

    device = ctypes.c_int()
    call("cuInit", 0)
    call("cuDeviceGet", ctypes.byref(device), 0)
    call("cuCtxSetCurrent", made_by("cuDevicePrimaryCtxRetain", device))
    spin = made_by("cuModuleGetFunction", made_by("cuModuleLoadData", SPIN), b"spin")
    events = [made_by("cuEventCreate", 0) for _ in range(2)]
    length = ctypes.c_uint64(KERNEL_NS)
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(length))

    (folder / f"ready-{number}").touch()
    deadline = time.monotonic() + 60
    while not (folder / f"ready-{1 - number}").exists():
        if time.monotonic() > deadline:
            sys.exit("the other process never started")
        time.sleep(0.01)

    call("cuEventRecord", events[0], None)
    for _ in range(KERNEL_COUNT):
        call("cuLaunchKernel", spin, 1, 1, 1, 32, 1, 1, 0, None, parameters, None)
    call("cuEventRecord", events[1], None)
    call("cuEventSynchronize", events[1])
    milliseconds = ctypes.c_float()
    call("cuEventElapsedTime", ctypes.byref(milliseconds), *events)
    result = {"pid": os.getpid(), "event_ns": round(milliseconds.value * 1e6)}
    (folder / f"result-{number}.json").write_text(json.dumps(result))


def run_pair(folder: Path) -> int:
    """The recorded command, so that the CUDA processes are descendants."""
    workers = [
        subprocess.Popen(
            [sys.executable, __file__, "--worker", str(number), "--keep", str(folder)],
            env={**os.environ, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE": str(cap)},
        )
        for number, cap in enumerate(CAPS)
    ]
    return max(abs(worker.wait()) for worker in workers)


@contextmanager
def private_mps(folder: Path, *, has_daemon: bool) -> Iterator[dict[str, str]]:
    """Without a daemon, the empty pipe folder keeps the processes from any other."""
    with tempfile.TemporaryDirectory(prefix="mps-") as pipes:
        environment = {**os.environ, "CUDA_MPS_PIPE_DIRECTORY": pipes, "CUDA_MPS_LOG_DIRECTORY": str(folder)}
        environment.pop("CUDA_MPS_PROTOCOL_VERSION", None)
        if has_daemon:
            subprocess.run([CONTROL, "-d"], env=environment, check=True, timeout=30)
        try:
            yield environment
        finally:
            if has_daemon:
                subprocess.run([CONTROL], input=b"quit\n", env=environment, check=False, timeout=60)


def comparisons(summary: dict[str, Any], folder: Path, *, uses_mps: bool) -> Iterator[tuple[str, object, bool]]:
    """What is compared, what was recorded, and whether that is right."""
    gpus = [gpu for gpu in summary["gpus"] if gpu["kernel_count"]]
    yield "GPUs with kernels", [gpu["name"] for gpu in gpus], len(gpus) == 1
    if not gpus:
        return
    gpu = gpus[0]
    yield "samples on that GPU", len(gpu["counters"]), bool(gpu["counters"])
    verdict = gpu["sharing"]["verdict"]
    yield "verdict", gpu["sharing"], verdict == ("concurrent" if uses_mps else "time-sliced")
    yield "overlap in ns", gpu["overlap_ns"], gpu["overlap_ns"] > KERNEL_COUNT * KERNEL_NS / 2
    for number, cap in enumerate(CAPS):
        result = json.loads((folder / f"result-{number}.json").read_text())
        process = {process["pid"]: process for process in gpu["processes"]}.get(result["pid"], {})
        yield f"process {number}: kernels", process.get("kernel_count"), process.get("kernel_count") == KERNEL_COUNT
        # The events also time the gaps between kernels, which under time-slicing can hold the other's turn.
        share = (process.get("kernel_sum_ns") or 0) / result["event_ns"]
        yield (
            f"process {number}: kernel time over event time",
            round(share, 4),
            (0.95 if uses_mps else 0.6) < share < 1.01,
        )
        recorded_cap = (process.get("mps") or {}).get("cap_percent")
        yield f"process {number}: cap", recorded_cap, recorded_cap == (cap if uses_mps else None)
    losses = {"dropped", "untimed", "incomplete", "not-traced", "truncated", "unknown-gpu", "mps-unreachable"}
    warned = [warning["kind"] for warning in summary["sources"][0]["warnings"]]
    yield "warnings", warned, losses.isdisjoint(warned)


def check(gpulanes: list[str], folder: Path, *, uses_mps: bool) -> bool:
    folder.mkdir(parents=True)
    recording = str(folder / "run.gpulanes")
    pair = [sys.executable, __file__, "--pair", "--keep", str(folder)]
    with private_mps(folder, has_daemon=uses_mps) as environment:
        subprocess.run([*gpulanes, "record", "-o", recording, "--", *pair], env=environment, check=True)
    summary = json.loads(subprocess.check_output([*gpulanes, "summary", "--json", recording]))
    results = list(comparisons(summary, folder, uses_mps=uses_mps))
    for subject, recorded, is_right in results:
        print(f"{'ok  ' if is_right else 'FAIL'} {'MPS' if uses_mps else 'No MPS'}: {subject}: {recorded}", flush=True)
    return all(is_right for _, _, is_right in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpulanes", help="the program to check (default: this checkout, built with cargo)")
    parser.add_argument("--keep", type=Path, help="a new folder for the recordings (default: a temporary one)")
    parser.add_argument("--pair", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--worker", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.worker is not None:
        work(arguments.keep, arguments.worker)
        return 0
    if arguments.pair:
        return run_pair(arguments.keep)

    manifest = Path(__file__).resolve().parents[2] / "Cargo.toml"
    built = ["cargo", "run", "--release", "--no-default-features", f"--manifest-path={manifest}", "--"]
    gpulanes = [arguments.gpulanes] if arguments.gpulanes else built
    folder = (arguments.keep or Path(tempfile.mkdtemp(prefix="gpulanes-hardware-"))).resolve()
    try:
        subprocess.run([*gpulanes, "doctor"], check=True)
        passed = [
            check(gpulanes, folder / "time-sliced", uses_mps=False),
            check(gpulanes, folder / "mps", uses_mps=True),
        ]
    except (OSError, subprocess.SubprocessError) as error:
        print(f"FAIL {error}")
        return 1
    print(f"{'Passed' if all(passed) else 'Failed'}. The recordings are in {folder}")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
