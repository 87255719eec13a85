"""Finds the program that was installed with this module.

PATH is no guide: a notebook's kernel often lacks its environment's folder, and may have another release there.
"""

import os
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from ._errors import Error

PROGRAM_NAME = "gpulanes.exe" if os.name == "nt" else "gpulanes"
PACKAGES_FOLDER = Path(__file__).absolute().parent.parent


def program_path() -> Path:
    """The program that this module runs: the one in `GPULANES_PROGRAM`, or else the one that came with it."""
    chosen = os.environ.get("GPULANES_PROGRAM")
    if not chosen:
        return installed_program()

    if not os.path.isfile(chosen):
        raise Error(f"GPULANES_PROGRAM names {chosen}, which is not a file. Correct it or unset it")
    return Path(chosen).absolute()


@cache
def installed_program() -> Path:
    for candidate in candidates():
        if candidate.is_file():
            return candidate

    raise Error(
        f"the gpulanes program was not installed with the module in {PACKAGES_FOLDER}. "
        "Install the wheel again (with --target, into an empty folder), or name the program in GPULANES_PROGRAM"
    )


def candidates() -> Iterator[Path]:
    # `pip install --target` moves the program here, and leaves its old place in the record.
    yield PACKAGES_FOLDER / "bin" / PROGRAM_NAME
    yield PACKAGES_FOLDER / "Scripts" / PROGRAM_NAME

    for distribution in metadata.distributions(name="gpulanes", path=[str(PACKAGES_FOLDER)]):
        for file in distribution.files or []:
            if file.name == PROGRAM_NAME:
                # The record has a relative path, which the installer made with or without following links.
                yield Path(os.path.normpath(PACKAGES_FOLDER / file))
                yield (PACKAGES_FOLDER / file).resolve()
