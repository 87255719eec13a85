"""What the machine is, and whether others use its GPU, which would spoil the timings."""

from __future__ import annotations

import platform

from trial import Recording, Trial


def check(trial: Trial) -> None:
    trial.note("system", f"Linux {platform.release()}, {platform.machine()}, Python {platform.python_version()}")
    trial.note("doctor", "\n" + trial.run(trial.gpulanes, "doctor", *trial.cupti_options).rstrip())

    trial.run(trial.gpulanes, "record", "-o", "idle.gpulanes", "--duration", "1s")
    idle = Recording(trial, "idle.gpulanes", "")
    trial.note("series that are off", idle.summary["sources"][0]["series_off"])
    trial.expect_equal("warnings with no command", idle.warnings(), {})

    for gpu in idle.summary["gpus"]:
        trial.note(f"SMs of {gpu['name']}", gpu["sm_count"])
        trial.note("its series", [counter["name"] for counter in gpu["counters"]])
        trial.note("other processes on it", [process["name"] for process in gpu["processes"]])
