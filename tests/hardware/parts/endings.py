"""The ways in which a program or its recording can end, and a flood of kernels."""

from __future__ import annotations

from trial import PYTHON, Trial, results_in


def check(trial: Trial) -> None:
    check_exit_in_flight(trial)
    check_exit_after_reset(trial)
    check_duration(trial)
    check_graphs(trial)


def check_exit_in_flight(trial: Trial) -> None:
    recording = trial.record("in-flight", PYTHON, "worker.py", "exit_in_flight")
    [worker] = results_in(recording.output)

    recorded = recording.gpu()["kernel_count"]
    warnings = recording.summary["sources"][0]["warnings"]
    untimed = sum(warning["count"] for warning in warnings if warning["kind"] == "untimed")
    trial.note("at an exit with kernels in flight", f"{recorded} recorded, {untimed} counted, {recording.warnings()}")
    trial.expect_equal("kernels recorded or counted", recorded + untimed, worker["kernel_count"])


def check_exit_after_reset(trial: Trial) -> None:
    recording = trial.record("reset", PYTHON, "worker.py", "exit_after_reset")
    [worker] = results_in(recording.output)

    trial.expect_equal("kernels before a reset", recording.gpu()["kernel_count"], worker["kernel_count"])
    recording.expect_no_losses()


def check_duration(trial: Trial) -> None:
    """The agent turns tracing off while kernels are being launched."""
    seconds = max(2, trial.scaled(4))
    command = [PYTHON, "worker.py", "launch_for", str(1_000 * (seconds + 1))]
    recording = trial.record("duration", *command, options=("--duration", f"{seconds}s"))
    [worker] = results_in(recording.output)

    counts = (recording.gpu()["kernel_count"], worker["kernel_count"])
    trial.expect("kernels recorded and launched by a program that outlasts --duration", counts, counts[0] < counts[1])
    recording.path.unlink()


def check_graphs(trial: Trial) -> None:
    command = [PYTHON, "worker.py", "replay_graph", str(trial.scaled(3_000))]
    [bare] = results_in(trial.run(*command))
    recording = trial.record("graphs", *command)
    [recorded] = results_in(recording.output)

    trial.expect_equal("kernels in graphs", recording.gpu()["kernel_count"], recorded["kernel_count"])
    trial.note("their seconds, bare and recorded", (round(bare["seconds"], 2), round(recorded["seconds"], 2)))
    recording.expect_no_losses()
    recording.path.unlink()
