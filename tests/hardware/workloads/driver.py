"""CUDA's driver API through ctypes, with one kernel that does fixed work and reports on itself."""

from __future__ import annotations

import ctypes
import struct
import sys
from typing import TypedDict

# Each block reads the GPU's own timer `rounds` times. A jump of over 50 µs is time in which it was switched out.
KERNEL = b"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry fixed_work(.param .u64 rounds, .param .u64 reports) {
    .reg .u64 left, start, before, now, step, paused, place, offset, wide_sm;
    .reg .u32 block, thread, sm;
    .reg .pred is_jump, has_more, is_first;

    ld.param.u64 left, [rounds];
    mov.u64 start, %globaltimer;
    mov.u64 before, start;
    mov.u64 paused, 0;
again:
    mov.u64 now, %globaltimer;
    sub.u64 step, now, before;
    setp.gt.s64 is_jump, step, 50000;
    @is_jump add.u64 paused, paused, step;
    mov.u64 before, now;
    sub.u64 left, left, 1;
    setp.gt.s64 has_more, left, 0;
    @has_more bra again;

    ld.param.u64 place, [reports];
    cvta.to.global.u64 place, place;
    mov.u32 block, %ctaid.x;
    mul.wide.u32 offset, block, 32;
    add.u64 place, place, offset;
    mov.u32 sm, %smid;
    cvt.u64.u32 wide_sm, sm;
    mov.u32 thread, %tid.x;
    setp.eq.u32 is_first, thread, 0;
    @is_first st.global.u64 [place], start;
    @is_first st.global.u64 [place + 8], now;
    @is_first st.global.u64 [place + 16], paused;
    @is_first st.global.u64 [place + 24], wide_sm;
    ret;
}
"""
REPORT = struct.Struct("4Q")
MOST_REPORTS = 4096
SM_COUNT_ATTRIBUTE = 16
CALIBRATION_ROUNDS = 20_000


class BlockReport(TypedDict):
    start: int
    end: int
    paused: int
    sm: int


class Gpu:
    """The first GPU that CUDA shows."""

    def __init__(self) -> None:
        self.cuda = ctypes.CDLL("libcuda.so.1")
        self.device = ctypes.c_int()
        self.launch_count = 0

        self.call("cuInit", 0)
        self.call("cuDeviceGet", ctypes.byref(self.device), 0)
        self.call("cuCtxSetCurrent", self.make("cuDevicePrimaryCtxRetain", self.device))
        module = self.make("cuModuleLoadData", KERNEL)
        self.kernel = self.make("cuModuleGetFunction", module, b"fixed_work")
        self.stream = self.make("cuStreamCreate", 0)
        self.reports = self.make("cuMemAlloc_v2", ctypes.c_size_t(MOST_REPORTS * REPORT.size))

    def call(self, name: str, *arguments: object) -> None:
        status = getattr(self.cuda, name)(*arguments)
        if status != 0:
            sys.exit(f"{name} failed with CUDA error {status}")

    def make(self, name: str, *arguments: object) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        self.call(name, ctypes.byref(handle), *arguments)
        return handle

    def sm_count(self) -> int:
        count = ctypes.c_int()
        self.call("cuDeviceGetAttribute", ctypes.byref(count), SM_COUNT_ATTRIBUTE, self.device)
        return count.value

    def launch(self, rounds: int, *, blocks: int = 1, first_report: int = 0) -> None:
        values = [ctypes.c_uint64(rounds), ctypes.c_uint64((self.reports.value or 0) + first_report * REPORT.size)]
        parameters = (ctypes.c_void_p * 2)(*map(ctypes.addressof, values))
        self.call("cuLaunchKernel", self.kernel, blocks, 1, 1, 32, 1, 1, 0, self.stream, parameters, None)
        self.launch_count += 1

    def wait(self) -> None:
        self.call("cuStreamSynchronize", self.stream)

    def read_reports(self, count: int) -> list[BlockReport]:
        self.wait()
        raw = ctypes.create_string_buffer(count * REPORT.size)
        self.call("cuMemcpyDtoH_v2", raw, self.reports, ctypes.c_size_t(len(raw)))
        return [
            BlockReport(start=start, end=end, paused=paused, sm=sm)
            for start, end, paused, sm in REPORT.iter_unpack(raw.raw)
        ]

    def rounds_for(self, nanoseconds: int) -> int:
        """Launches one kernel, to learn how long a round takes."""
        self.launch(CALIBRATION_ROUNDS)
        [report] = self.read_reports(1)
        working_time = report["end"] - report["start"] - report["paused"]
        return nanoseconds * CALIBRATION_ROUNDS // max(working_time, CALIBRATION_ROUNDS)

    def capture_graph(self, kernel_count: int) -> ctypes.c_void_p:
        graph = ctypes.c_void_p()
        self.call("cuStreamBeginCapture_v2", self.stream, 0)
        for _ in range(kernel_count):
            self.launch(1)
        self.call("cuStreamEndCapture", self.stream, ctypes.byref(graph))
        return self.make("cuGraphInstantiateWithFlags", graph, ctypes.c_uint64(0))
