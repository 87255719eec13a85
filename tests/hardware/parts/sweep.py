"""A short sweep of two programs that each use one SM."""

from __future__ import annotations

import csv
import io
from statistics import mean

from trial import PYTHON, Trial


def check(trial: Trial) -> None:
    command = f"{PYTHON} worker.py work_for {max(1_000, trial.scaled(2_000))}"
    options = ["--run", command, "--run", command, "--caps", "50/50", "--repeat", "2", *trial.cupti_options]
    result = trial.run(trial.gpulanes, "sweep", "-o", "sweep", *options)
    trial.note("result", "\n" + result.rstrip())

    rows = list(csv.DictReader(io.StringIO(trial.run(trial.gpulanes, "compare", "sweep", "--csv"))))
    trial.expect_equal("runs that do not count", [row["not_counted"] for row in rows if row["not_counted"]], [])

    settings = {row["setting"] for row in rows}
    trial.expect("settings", sorted(settings), any("mps" in setting.lower() for setting in settings) == trial.has_mps())
    for setting in sorted(settings):
        rate = mean(float(row["per_second"]) for row in rows if row["setting"] == setting)
        trial.note(f"kernels a second, {setting}", round(rate))
