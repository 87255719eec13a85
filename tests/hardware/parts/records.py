"""Keeps CUPTI's records as the GPU filled them, and checks the mark by which they tell an MPS client."""

from __future__ import annotations

import struct

from trial import PYTHON, Trial, results_in

COPY, MEMSET, DEVICE, CONTEXT, KERNEL = 1, 2, 8, 9, 10
API_KIND = struct.Struct("12xH")
PLAIN_API, MPS_API = 1, 2


def check(trial: Trial) -> None:
    check_records(trial, "cupti-records", PLAIN_API)
    with trial.private_mps("records"):
        check_records(trial, "cupti-records-mps", MPS_API)


def check_records(trial: Trial, name: str, api_kind: int) -> None:
    recording = trial.record(name, PYTHON, "tap.py", PYTHON, "worker.py", "one_of_each")
    trial.keep_fixture(f"{name}.jsonl", recording.output)
    records = [line for line in results_in(recording.output) if "kind" in line]

    sizes = {record["kind"]: len(record["hex"]) // 2 for record in records}
    trial.expect(f"kinds and sizes in {name}", sizes, {COPY, MEMSET, DEVICE, CONTEXT, KERNEL} <= sizes.keys())

    contexts = [bytes.fromhex(record["hex"]) for record in records if record["kind"] == CONTEXT]
    api_kinds = {API_KIND.unpack_from(context)[0] for context in contexts}
    trial.expect_equal(f"API kinds in {name}", api_kinds, {api_kind})
