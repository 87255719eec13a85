"""One PyTorch program: bare, recorded, under torch.profiler, and under both."""

from __future__ import annotations

from importlib.util import find_spec

from trial import PYTHON, Json, Recording, Skip, Trial, results_in

SAMPLE_STEPS = 30


def check(trial: Trial) -> None:
    if find_spec("torch") is None:
        raise Skip("this Python has no PyTorch")

    step_count = trial.scaled(1_000)
    command = [PYTHON, "training.py", str(step_count)]
    [bare] = results_in(trial.run(*command))
    [profiled] = results_in(trial.run(*command, "profile"))
    recording = trial.record("pytorch-long", *command)
    [recorded] = results_in(recording.output)

    trial.note("PyTorch", bare["torch"])
    for key in ("step_seconds", "replay_seconds"):
        times = [round(run[key] * 1e6) for run in (bare, recorded, profiled)]
        trial.note(f"µs for a {key.split('_')[0]}: bare, recorded, under torch.profiler", times)

    compare_with_profiler(recording, profiled)
    check_ranges(recording, step_count)
    recording.expect_no_losses()
    recording.expect_launches_in_order()

    check_beside_profiler(trial, command, profiled)
    trial.record("pytorch", PYTHON, "training.py", str(SAMPLE_STEPS)).keep_as_sample()


def compare_with_profiler(recording: Recording, profiled: Json) -> None:
    gpu = recording.gpu()
    recording.trial.expect_equal("kernels, as torch.profiler counts", gpu["kernel_count"], profiled["kernel_count"])

    ratio = gpu["kernel_sum_ns"] / profiled["kernel_sum_ns"]
    recording.trial.expect("kernel time over torch.profiler's", round(ratio, 3), 0.9 < ratio < 1.1)
    recording.trial.expect_equal("processes", len(gpu["processes"]), 1)


def check_ranges(recording: Recording, step_count: int) -> None:
    trial = recording.trial
    steps = recording.value("SELECT count(*) FROM ranges WHERE name LIKE 'step %'")
    trial.expect_equal("steps", steps, step_count)
    set_ups = recording.value("SELECT count(*) FROM ranges WHERE name = 'set-up' AND duration_ns > 0")
    trial.expect_equal("ranges from before CUDA started", set_ups, 1)

    # Ranges and calls are stamped by different clocks. An error between those would move a launch out of its range.
    counts = recording.query("""
        SELECT count(*) AS ranges, kernels FROM (
            SELECT count(*) AS kernels FROM kernels k JOIN ranges r ON r.id = k.range_id
            WHERE r.name = 'replay' GROUP BY r.id)
        GROUP BY kernels""")
    trial.expect("replays, by the kernels in each", counts, [row["ranges"] for row in counts] == [step_count])

    margins = recording.query("""
        SELECT min(c.start_ns - r.start_ns) AS before, min(r.end_ns - c.end_ns) AS after
        FROM calls c JOIN ranges r ON r.id = c.range_id WHERE r.name = 'replay'""")[0]
    trial.expect("least time between a range's edge and its calls, in ns", margins, min(margins.values()) >= 0)


def check_beside_profiler(trial: Trial, command: list[str], alone: Json) -> None:
    recording = trial.record("pytorch-profiled", *command, "profile")
    [beside] = results_in(recording.output)

    trial.expect_equal("kernels in torch.profiler while recorded", beside["kernel_count"], alone["kernel_count"])
    warning = recording.warnings().get("incomplete", "")
    trial.expect("warning beside torch.profiler", warning, "took CUPTI" in warning)
