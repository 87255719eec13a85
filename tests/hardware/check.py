#!/usr/bin/env python3
"""Checks gpulanes on a real GPU, and leaves a report, small recordings and fixtures.

It needs the NVIDIA driver, a libcupti and Python 3.9, and no root or CUDA compiler. What needs PyTorch or MPS is
skipped without them. Its MPS daemons have private folders, and no setting of the card is changed.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
import traceback
from pathlib import Path

from parts import caps, endings, machine, pytorch, records, sampling, sharing, sweep
from trial import Failure, Skip, Trial

PARTS = {
    "machine": machine.check,
    "time-sliced": sharing.check_time_sliced,
    "mps": sharing.check_mps,
    "caps": caps.check,
    "records": records.check,
    "sampling": sampling.check,
    "pytorch": pytorch.check,
    "endings": endings.check,
    "sweep": sweep.check,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpulanes", default="gpulanes", help="the program to check (default: the one on PATH)")
    parser.add_argument("--cupti", type=Path, help="the libcupti to record with")
    parser.add_argument("--keep", type=Path, help="a new folder for the results (default: a temporary one)")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument("--minutes", type=float, default=10, help="when to give up (default: 10)")
    parser.add_argument("--scale", type=float, default=1, help="a factor for the amount of work (default: 1)")
    arguments = parser.parse_args()

    if shutil.which(arguments.gpulanes) is None:
        parser.error(f"{arguments.gpulanes} is no program. Name the one to check with --gpulanes")
    if arguments.keep is not None and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists. Name a new folder")
    return arguments


def run_part(trial: Trial, name: str) -> None:
    """Whatever goes wrong in a part, the others still run, since a GPU is hard to come by."""
    trial.part = name
    try:
        PARTS[name](trial)
    except Skip as reason:
        trial.say("skip", str(reason))
    except Failure as cause:
        trial.say("FAIL", str(cause))
    except Exception:  # noqa: BLE001
        trial.say("FAIL", traceback.format_exc())


def main() -> int:
    arguments = parse_arguments()
    trial = Trial(
        gpulanes=Path(shutil.which(arguments.gpulanes) or "").resolve(),
        cupti=arguments.cupti,
        folder=arguments.keep or Path(tempfile.mkdtemp(prefix="gpulanes-hardware-")),
        seconds=60 * arguments.minutes,
        scale=arguments.scale,
    )

    for name in arguments.only:
        run_part(trial, name)
    return trial.finish()


if __name__ == "__main__":
    sys.exit(main())
