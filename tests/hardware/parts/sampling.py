"""NVML while a process is busy and then idle: its raw answers and their cost, and what is recorded from them."""

from __future__ import annotations

from statistics import median

from trial import PYTHON, Json, Recording, Trial, results_in

SECOND = 1_000_000_000
# NVML's values describe up to a second before them, and the slow ones are read once a second.
LAG = 2 * SECOND


def check(trial: Trial) -> None:
    seconds = max(5, trial.scaled(10))
    recording = trial.record("sampling", PYTHON, "raw_nvml.py", PYTHON, "worker.py", "busy_then_idle", str(seconds))
    trial.keep_fixture("nvml.jsonl", recording.output)
    recording.keep_as_sample()
    *answers, worker = results_in(recording.output)

    note_costs(trial, answers)
    recording.expect_no_losses()
    pids = [process["pid"] for process in recording.gpu()["processes"]]
    trial.expect_equal("processes", pids, [worker["pid"]])

    [work] = recording.query("SELECT min(start_ns) AS first, max(end_ns) AS last FROM kernels")
    busy = means(recording, work["first"] + LAG, work["last"] - SECOND)
    idle = means(recording, work["last"] + LAG, work["last"] + (seconds - 1) * SECOND)
    trial.note("means while busy", busy)
    trial.note("means while idle", idle)

    for name in ("GPU-Util", "Time share"):
        if name in busy:
            trial.expect(f"{name} while busy", busy[name], busy[name] > 30)
            trial.expect(f"{name} while idle", idle.get(name), idle.get(name, 100) < 5)
        else:
            trial.say("skip", f"the driver gives no {name} here")
    trial.note("MB/s copied, and PCIe received", (round(worker["megabytes_per_second"]), busy.get("PCIe received")))


def note_costs(trial: Trial, answers: list[Json]) -> None:
    for query in dict.fromkeys(answer["query"] for answer in answers):
        own = [answer for answer in answers if answer["query"] == query]
        costs = [answer["cost_ns"] / 1e6 for answer in own]
        statuses = sorted({answer["status"] for answer in own})
        trial.note(f"NVML's {query}", f"median {median(costs):.2f} ms, most {max(costs):.2f} ms, statuses {statuses}")


def means(recording: Recording, start: int, end: int) -> dict[str, float]:
    """Of the samples that hold at some time in that span."""
    rows = recording.query(f"""
        SELECT name, round(avg(value), 1) AS mean FROM samples
        WHERE end_ns > {start} AND start_ns < {end} AND value IS NOT NULL
            AND gpu_index = (SELECT gpu_index FROM kernels)
        GROUP BY name""")
    return {row["name"]: row["mean"] for row in rows}
