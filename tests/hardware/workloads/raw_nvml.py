"""`raw_nvml.py COMMAND...` runs a command, and meanwhile prints NVML's own answers for GPU 0 as lines of JSON."""

from __future__ import annotations

import ctypes
import json
import struct
import subprocess
import sys
import time
from collections.abc import Callable

PERIOD_SECONDS = 0.5
ROOM = 256
GPU_UTILIZATION = 1
# The running totals of PCIe's bytes, sent and received.
PCIE_FIELDS = (197, 198)

PROCESS = struct.Struct("I4xQ8x")
SAMPLE = struct.Struct("QI4x")
SHARE = struct.Struct("I4xQI12x")
FIELD = struct.Struct("I20xIIQ")

Answer = tuple[int, object]


class Card:
    def __init__(self) -> None:
        self.nvml = ctypes.CDLL("libnvidia-ml.so.1")
        self.handle = ctypes.c_void_p()
        self.nvml.nvmlInit_v2()
        self.nvml.nvmlDeviceGetHandleByIndex_v2(0, ctypes.byref(self.handle))
        self.newest_sample = 0
        self.newest_share = 0

    def call(self, name: str, *arguments: object) -> int:
        return int(getattr(self.nvml, f"nvmlDeviceGet{name}")(self.handle, *arguments))

    def numbers(self, name: str, count: int, *arguments: object) -> Answer:
        values = (ctypes.c_uint * count)()
        return self.call(name, *arguments, values), list(values)

    def processes(self, name: str) -> Answer:
        count, raw = room_for(PROCESS)
        status = self.call(name, ctypes.byref(count), raw)
        return status, entries(status, PROCESS, count, raw)

    def samples(self) -> Answer:
        count, raw = room_for(SAMPLE)
        cursor = ctypes.c_uint64(self.newest_sample)
        status = self.call("Samples", GPU_UTILIZATION, cursor, ctypes.byref(ctypes.c_int()), ctypes.byref(count), raw)

        samples = entries(status, SAMPLE, count, raw)
        self.newest_sample = max([self.newest_sample] + [stamp for stamp, _ in samples])
        return status, samples

    def shares(self) -> Answer:
        count, raw = room_for(SHARE)
        status = self.call("ProcessUtilization", raw, ctypes.byref(count), ctypes.c_uint64(self.newest_share))

        shares = entries(status, SHARE, count, raw)
        self.newest_share = max([self.newest_share] + [stamp for _, stamp, _ in shares])
        return status, shares

    def pcie_totals(self) -> Answer:
        fields = b"".join(FIELD.pack(field, 0, 0, 0) for field in PCIE_FIELDS)
        raw = ctypes.create_string_buffer(fields, len(fields))
        return self.call("FieldValues", len(PCIE_FIELDS), raw), list(FIELD.iter_unpack(raw.raw))

    def queries(self) -> dict[str, Callable[[], Answer]]:
        return {
            "rates": lambda: self.numbers("UtilizationRates", 2),
            "samples": self.samples,
            "shares": self.shares,
            "compute": lambda: self.processes("ComputeRunningProcesses_v2"),
            "graphics": lambda: self.processes("GraphicsRunningProcesses_v2"),
            "mps": lambda: self.processes("MPSComputeRunningProcesses_v2"),
            "power": lambda: self.numbers("PowerUsage", 1),
            "temperature": lambda: self.numbers("Temperature", 1, 0),
            "clock": lambda: self.numbers("ClockInfo", 1, 1),
            "pcie_rate": lambda: self.numbers("PcieThroughput", 1, 1),
            "pcie_totals": self.pcie_totals,
        }


def room_for(layout: struct.Struct) -> tuple[ctypes.c_uint, ctypes.Array[ctypes.c_char]]:
    return ctypes.c_uint(ROOM), ctypes.create_string_buffer(ROOM * layout.size)


def entries(
    status: int, layout: struct.Struct, count: ctypes.c_uint, raw: ctypes.Array[ctypes.c_char]
) -> list[tuple[int, ...]]:
    if status != 0:
        return []
    return list(layout.iter_unpack(raw.raw[: count.value * layout.size]))


def main() -> int:
    queries = Card().queries()
    command = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True)

    while command.poll() is None:
        for name, query in queries.items():
            began = time.time_ns()
            status, answer = query()
            cost = time.time_ns() - began
            print(json.dumps({"query": name, "at_ns": began, "cost_ns": cost, "status": status, "answer": answer}))
        time.sleep(PERIOD_SECONDS)

    print(command.communicate()[0], end="")
    return command.returncode


if __name__ == "__main__":
    sys.exit(main())
