"""Two processes whose kernels do fixed work and read the GPU's own timer, which is the truth about concurrency."""

from __future__ import annotations

from statistics import median_low

from trial import PYTHON, Json, Recording, Trial, results_in

CAPS = (70, 30)
NO_CAPS = (0, 0)
# Both tolerances are in nanoseconds. Older GPUs' timers tick once a microsecond.
DURATION_TOLERANCE = 20_000
CLOCK_TOLERANCE = 20_000


def check_time_sliced(trial: Trial) -> None:
    check_pair(trial, "time-sliced", NO_CAPS)


def check_mps(trial: Trial) -> None:
    with trial.private_mps("mps"):
        check_pair(trial, "mps", CAPS)


def check_pair(trial: Trial, name: str, caps: tuple[int, int]) -> None:
    is_mps = caps != NO_CAPS
    recording = trial.record(name, PYTHON, "worker.py", "start_pair", str(trial.scaled(200)), *map(str, caps))
    recording.keep_as_sample()
    [pair] = results_in(recording.output)

    gpu = recording.gpu()
    trial.expect_equal("verdict", gpu["sharing"]["verdict"], "concurrent" if is_mps else "time-sliced")
    trial.note("evidence", gpu["sharing"]["evidence"])
    trial.expect_equal("processes", len(gpu["processes"]), 2)
    recording.expect_no_losses()
    recording.expect_launches_in_order()

    offsets = []
    for sharer, cap in zip(pair["sharers"], caps):
        reports = sharer["reports"]
        process = recording.process(sharer["pid"])
        trial.expect_equal("cap", (process["mps"] or {}).get("cap_percent"), cap or None)
        check_pauses(trial, process, reports, is_mps=is_mps)
        offsets.append(check_kernels(recording, sharer["pid"], reports))

    error = abs(offsets[0] - offsets[1])
    trial.expect("clock error between the two processes, in ns", error, error < CLOCK_TOLERANCE)


def check_pauses(trial: Trial, process: Json, reports: list[Json], *, is_mps: bool) -> None:
    paused = sum(report["paused"] for report in reports)
    share = paused / sum(report["end"] - report["start"] for report in reports)

    subject = "share of kernel time that was switched out, by the GPU's timer"
    trial.expect(subject, round(share, 3), share < 0.05 if is_mps else share > 0.25)
    trial.note("switched out in ns, by that timer and as recorded", (paused, process["switched_out_ns"]))


def check_kernels(recording: Recording, pid: int, reports: list[Json]) -> int:
    """Gives how far the recording's clock is from the GPU's timer."""
    trial = recording.trial
    # The first kernel only measured how long a round takes.
    kernels = recording.query(f"SELECT start_ns, end_ns FROM kernels WHERE pid = {pid} ORDER BY start_ns")[1:]
    trial.expect_equal("kernels", len(kernels), len(reports))

    excesses = []
    offsets = []
    for kernel, report in zip(kernels, reports):
        excesses.append((kernel["end_ns"] - kernel["start_ns"]) - (report["end"] - report["start"]))
        offsets.append(kernel["start_ns"] - report["start"])

    excess = median_low(excesses)
    trial.expect("median excess of a kernel over its own timing, in ns", excess, abs(excess) < DURATION_TOLERANCE)
    return int(median_low(offsets))
