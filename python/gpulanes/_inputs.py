"""Some files and the way to read them, on which commands are run.

The program reads the files anew for each command, and says the same of them each time. So a first command opens
them: what it reports is passed on once, and later commands pass on only what they add. Small results are kept until
a file changes, and then the files are opened again.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ._errors import Error, TraceNote, TraceWarning, warn
from ._options import READING, ReadOptions, StrPath, absolute, flags_of
from ._program import FAILURE_STATUS, Message, Outcome, run_program


class Command(NamedTuple):
    name: str
    flags: tuple[str, ...] = ()
    operands: tuple[str, ...] = ()
    """What comes before the paths."""

    def with_flags(self, *flags: str) -> Command:
        return self._replace(flags=(*self.flags, *flags))


class FileVersion(NamedTuple):
    inode: int
    size: int
    changed_ns: int


class Inputs:
    def __init__(self, paths: Sequence[StrPath], options: ReadOptions, opening: Command, allow_partial: bool) -> None:
        if not paths:
            raise TypeError("give at least one file or folder")

        self.paths = tuple(absolute(path) for path in paths)
        for path in self.paths:
            refuse_pipe(path)

        self._watched = list(self.paths)
        categories = options.get("categories")
        if categories is not None:
            self._watched.append(absolute(categories))

        self._flags = flags_of(options, READING)
        self._opening = opening
        self._allow_partial = allow_partial

        # Options may name files relative to this folder.
        self._folder = working_folder()

        self._versions: dict[Path, FileVersion] | None = None
        self._reported: list[Message] = []
        self._kept: dict[Command, Outcome] = {}

    def run(self, command: Command) -> bytes:
        self._open_if_changed()

        outcome = self._run_checked(command)
        self._pass_on(outcome.messages)
        return outcome.output

    def run_once(self, command: Command) -> bytes:
        """As `run`, for a command that writes no file and whose output is small enough to keep."""
        self._open_if_changed()

        if command not in self._kept:
            self._kept[command] = self._run_checked(command)

        outcome = self._kept[command]
        self._pass_on(outcome.messages)
        return outcome.output

    def kept_output(self, command: Command) -> bytes | None:
        """What `run_once` gave, unless a file has changed since. It runs nothing."""
        if command not in self._kept or file_versions(self._watched) != self._versions:
            return None
        return self._kept[command].output

    def _open_if_changed(self) -> None:
        versions = file_versions(self._watched)
        if versions == self._versions:
            return

        outcome = self._start(self._opening)
        is_partial = outcome.status == FAILURE_STATUS and bool(outcome.output)
        if outcome.status != 0 and not (is_partial and self._allow_partial):
            raise outcome.exception()

        self._pass_on(outcome.messages)
        self._reported = outcome.messages
        self._kept = {self._opening: outcome}
        self._versions = versions

    def _run_checked(self, command: Command) -> Outcome:
        outcome = self._start(command)
        if outcome.status == 0:
            return outcome

        # A file that was left out makes every command fail, after it has done its work on the others.
        errors = outcome.errors()
        if outcome.status == FAILURE_STATUS and errors and all(error in self._reported for error in errors):
            return outcome

        raise outcome.exception(known=self._reported)

    def _start(self, command: Command) -> Outcome:
        arguments = [command.name, *command.flags, *self._flags, "--", *command.operands]
        arguments.extend(str(path) for path in self.paths)

        folder = self._folder
        if folder is not None and not folder.is_dir():
            folder = None

        outcome = run_program(arguments, folder)
        if outcome.status == 0:
            for line in outcome.other_lines:
                print(line, file=sys.stderr)
        return outcome

    def _pass_on(self, messages: Sequence[Message]) -> None:
        for message in messages:
            if message in self._reported:
                continue

            if message.level == "note":
                warn(message.text, TraceNote)
            elif message.level == "warning":
                warn(message.text, TraceWarning)
            else:
                warn(f"left out {message.text}", TraceWarning)


def refuse_pipe(path: Path) -> None:
    # `is_fifo` alone would raise where a folder is forbidden, which the program explains better.
    if os.path.exists(path) and path.is_fifo():
        raise Error(f"{path} is a pipe, which can be read only once. Save it as a file first")


def working_folder() -> Path | None:
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def file_versions(paths: Sequence[Path]) -> dict[Path, FileVersion]:
    versions = {}
    for file in files_under(paths):
        try:
            status = file.stat()
        except OSError:
            # The program says what is wrong with it.
            continue
        versions[file] = FileVersion(status.st_ino, status.st_size, status.st_mtime_ns)
    return versions


def files_under(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not os.path.isdir(path):
            yield path
            continue

        for folder, _, names in os.walk(path):
            for name in names:
                yield Path(folder, name)
