"""Runs the program once, and sorts out what it said."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ._errors import Error, UsageError
from ._location import program_path

FAILURE_STATUS = 1
USAGE_STATUS = 2
KILLED_STATUS = -9
SECONDS_TO_CLEAN_UP = 5

MESSAGE = re.compile(r"(error|warning|skipped|note): (.*)")
ADVICE_FOR_SHELLS = ("Usage: ", "For more information, try")


@dataclass(frozen=True)
class Message:
    level: str
    text: str


@dataclass(frozen=True)
class Outcome:
    status: int
    output: bytes
    messages: list[Message]
    other_lines: list[str]
    """The rest of stderr, such as the log or the later lines of an error."""

    def errors(self) -> list[Message]:
        return [message for message in self.messages if message.level == "error"]

    def exception(self, known: Sequence[Message] = ()) -> Error:
        """The failure, without the errors that the caller has been told of."""
        causes = [error.text for error in self.errors() if error not in known]
        if not causes:
            causes = [describe_status(self.status)]

        text = "\n".join(causes + self.other_lines)
        if self.status == USAGE_STATUS:
            return UsageError(text)
        return Error(text)


def describe_status(status: int) -> str:
    if status == KILLED_STATUS:
        return "gpulanes was killed, perhaps for lack of memory"
    if status < 0:
        return f"gpulanes was ended by signal {-status}"
    return f"gpulanes ended with status {status}"


def run_program(arguments: Sequence[str], folder: Path | None) -> Outcome:
    program = program_path()

    # Jupyter asks every program for colours.
    environment = {**os.environ, "NO_COLOR": "1"}

    try:
        process = subprocess.Popen(
            [str(program), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
        )
    except OSError as error:
        raise Error(f"{program} cannot be started: {error.strerror}") from error

    with process:
        try:
            output, stderr = process.communicate()
        except BaseException:
            stop(process)
            raise

    return sort_out(process.returncode, output, stderr)


def stop(process: subprocess.Popen[bytes]) -> None:
    """An interrupt may reach Python alone. The program is asked first, so that it removes its temporary files."""
    process.terminate()
    try:
        process.wait(SECONDS_TO_CLEAN_UP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def sort_out(status: int, output: bytes, stderr: bytes) -> Outcome:
    messages = []
    other_lines = []

    for encoded in stderr.splitlines():
        line = encoded.decode("utf-8", errors="replace")
        match = MESSAGE.fullmatch(line)
        if match:
            messages.append(Message(level=match[1], text=match[2]))
        elif line and not line.startswith(ADVICE_FOR_SHELLS):
            other_lines.append(line)

    return Outcome(status, output, messages, other_lines)
