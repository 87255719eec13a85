"""What the parts of the hardware check share: running programs in time, asking gpulanes, and the report."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

CONTROL = "nvidia-cuda-mps-control"
DRIVER_PROGRAMS = "/usr/local/nvidia/bin"
PYTHON = Path(sys.executable).name
LONGEST_COMMAND_SECONDS = 150
# The kinds of warning that say that something is missing from a recording.
LOSSES = {"dropped", "untimed", "incomplete", "not-traced", "truncated", "unknown-gpu", "mps-unreachable", "not-drawn"}

Json = Any


class Skip(Exception):
    """The machine lacks what a part needs."""


class Failure(Exception):
    """A part cannot go on."""


class Trial:
    def __init__(self, *, gpulanes: Path, cupti: Path | None, folder: Path, seconds: float, scale: float) -> None:
        self.gpulanes = str(gpulanes)
        self.cupti_options = ["--cupti", str(cupti.resolve())] if cupti else []
        self.folder = folder.resolve()
        self.began = time.monotonic()
        self.deadline = self.began + seconds
        self.scale = scale
        self.part = ""
        self.counts: Counter[str] = Counter()

        # Commands run here and by short names, so that recordings hold no paths of the machine.
        self.work = self.folder / "work"
        shutil.copytree(Path(__file__).parent / "workloads", self.work)
        self.environment = own_environment(no_daemon=self.work / "no-daemon")

    def scaled(self, amount: int) -> int:
        return max(1, round(amount * self.scale))

    def say(self, outcome: str, text: str) -> None:
        self.counts[outcome] += 1
        self.write(f"{outcome:4} {self.part}: {text}")

    def write(self, line: str) -> None:
        print(line, flush=True)
        with (self.folder / "report.txt").open("a") as report:
            print(line, file=report)

    def expect(self, subject: str, found: object, is_right: bool) -> None:
        self.say("ok" if is_right else "FAIL", f"{subject}: {found}")

    def expect_equal(self, subject: str, found: object, wanted: object) -> None:
        if found == wanted:
            self.say("ok", f"{subject}: {found}")
        else:
            self.say("FAIL", f"{subject}: {found}, and not {wanted}")

    def note(self, subject: str, found: object) -> None:
        """For a measurement that has no right value."""
        self.say("note", f"{subject}: {found}")

    def finish(self) -> int:
        """Gives the exit status."""
        minutes = (time.monotonic() - self.began) / 60
        counts = self.counts
        self.write(f"{counts['ok']} passed, {counts['FAIL']} failed, {counts['skip']} skipped, in {minutes:.1f} min")
        print(f"The results are in {self.folder}")
        return 1 if counts["FAIL"] or not counts["ok"] else 0

    def run(self, *command: str) -> str:
        """Gives the output of a command, which must end in time and with success."""
        seconds = min(LONGEST_COMMAND_SECONDS, self.deadline - time.monotonic())
        if seconds <= 0:
            raise Failure("the time is up. Give more with --minutes")

        # Files, unlike pipes, are not held open by a daemon that the command leaves behind.
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(
                command,
                cwd=self.work,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            ending = wait_or_kill(process, seconds)
            output.seek(0)
            errors.seek(0)
            if ending is not None:
                raise Failure(f"`{' '.join(command)}` {ending}\n{output.read()[-2000:]}{errors.read()[-2000:]}")
            return output.read()

    def record(self, name: str, *command: str, options: tuple[str, ...] = ()) -> Recording:
        file = f"{name}.gpulanes"
        output = self.run(self.gpulanes, "record", "-o", file, *self.cupti_options, *options, "--", *command)
        return Recording(self, file, output)

    def keep(self, file: Path, *, below: str, name: str | None = None) -> None:
        folder = self.folder / below
        folder.mkdir(exist_ok=True)
        shutil.copy(file, folder / (name or file.name))

    def keep_fixture(self, name: str, text: str) -> None:
        (self.work / name).write_text(text)
        self.keep(self.work / name, below="fixtures")

    def has_mps(self) -> bool:
        return shutil.which(CONTROL, path=self.environment["PATH"]) is not None

    def ask_daemon(self, question: str) -> str:
        """Works even when the time is up, so that the daemon can always be stopped."""
        answer = subprocess.run(
            [CONTROL], input=question, env=self.environment, capture_output=True, text=True, check=False, timeout=30
        )
        return answer.stdout

    def stop_daemon(self, pipes: Path) -> None:
        try:
            self.ask_daemon("quit\n")
        except subprocess.TimeoutExpired:
            self.say("FAIL", "the MPS daemon did not quit, and is killed")
            with suppress(OSError, ValueError):
                os.kill(int((pipes / f"{CONTROL}.pid").read_text()), signal.SIGKILL)

    @contextmanager
    def private_mps(self, name: str) -> Iterator[None]:
        """All that runs meanwhile joins a daemon of the check's own. Its logs are kept under `name`."""
        if not self.has_mps():
            raise Skip(f"this machine has no {CONTROL}")

        logs = self.work / f"{name}-logs"
        logs.mkdir()
        outside = self.environment
        # The path of a socket must be short.
        with tempfile.TemporaryDirectory(prefix="mps-", dir="/tmp") as pipes:
            self.environment = {**outside, "CUDA_MPS_PIPE_DIRECTORY": pipes, "CUDA_MPS_LOG_DIRECTORY": str(logs)}
            try:
                self.run(CONTROL, "-d")
                # The daemon has the choice of GPUs now, and numbers them anew for its clients.
                self.environment.pop("CUDA_VISIBLE_DEVICES", None)
                yield
            finally:
                self.stop_daemon(Path(pipes))
                self.environment = outside
                for log in logs.glob("*.log"):
                    self.keep(log, below="fixtures", name=f"{name}-{log.name}")


class Recording:
    def __init__(self, trial: Trial, file: str, output: str) -> None:
        self.trial = trial
        self.path = trial.work / file
        self.output = output
        self.summary: Json = json.loads(trial.run(trial.gpulanes, "summary", "--json", file))

    def gpu(self) -> Json:
        """The one GPU that has kernels."""
        gpus = [gpu for gpu in self.summary["gpus"] if gpu["kernel_count"]]
        if len(gpus) != 1:
            raise Failure(f"{self.path.name} has kernels on {len(gpus)} GPUs. Its warnings: {self.warnings()}")
        return gpus[0]

    def process(self, pid: int) -> Json:
        for process in self.gpu()["processes"]:
            if process["pid"] == pid:
                return process
        raise Failure(f"{self.path.name} lacks pid {pid}")

    def warnings(self) -> dict[str, str]:
        return {warning["kind"]: warning["message"] for warning in self.summary["sources"][0]["warnings"]}

    def query(self, sql: str) -> list[Json]:
        rows: list[Json] = json.loads(self.trial.run(self.trial.gpulanes, "query", sql, self.path.name, "--json"))
        return rows

    def value(self, sql: str) -> Json:
        """The first value of the first row."""
        return next(iter(self.query(sql)[0].values()))

    def expect_no_losses(self) -> None:
        warnings = self.warnings()
        self.trial.expect(f"warnings of {self.path.stem}", warnings, LOSSES.isdisjoint(warnings))

    def expect_launches_in_order(self) -> None:
        trial = self.trial
        repeated = "SELECT count(*) FROM (SELECT 1 FROM calls GROUP BY pid, correlation HAVING count(*) > 1)"
        trial.expect_equal("correlation ids with several calls", self.value(repeated), 0)
        trial.expect_equal("kernels with no call", self.value("SELECT count(*) FROM kernels WHERE call_id IS NULL"), 0)

        lead = self.value("SELECT min(k.start_ns - c.start_ns) FROM kernels k JOIN calls c ON c.id = k.call_id")
        trial.expect("least time from a call's start to its kernel's, in ns", lead, lead >= 0)

    def keep_as_sample(self) -> None:
        self.trial.keep(self.path, below="samples")


def results_in(output: str) -> list[Json]:
    """Workloads print what they found as lines of JSON."""
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def own_environment(*, no_daemon: Path) -> dict[str, str]:
    """An empty pipe folder keeps the workloads from any daemon that runs on the machine."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CUDA_MPS_")}
    no_daemon.mkdir()
    environment["CUDA_MPS_PIPE_DIRECTORY"] = str(no_daemon)

    folders = [str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath), DRIVER_PROGRAMS]
    environment["PATH"] = os.pathsep.join(folders)
    return environment


def wait_or_kill(process: subprocess.Popen[bytes], seconds: float) -> str | None:
    """Says what went wrong, if anything did."""
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        return f"did not end in {seconds:.0f} s"
    finally:
        # This is also reached by Ctrl+C, which a session of its own does not get.
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    return None if status == 0 else f"ended with status {status}"
