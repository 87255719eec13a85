"""Traces and logs on one timeline."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ._columns import columns_of_csv, columns_of_json
from ._display import summary_lines, title
from ._figure import Figure
from ._inputs import Command, Inputs
from ._options import (
    READING,
    FigureOptions,
    ReadOptions,
    StrPath,
    Time,
    absolute,
    flags_of,
    plain_text,
    time_text,
)
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


def open(*paths: StrPath, allow_partial: bool = False, **options: Unpack[ReadOptions]) -> Trace:
    """Reads traces and logs, or folders of them, onto one timeline.

    A file that cannot be read raises `Error`. With `allow_partial` it gives a warning, if another can be read.

    The options are those of the command line. A time is text such as "1.5s", whole nanoseconds or a timedelta.

        from_="1s", to="2s"               Limits results to a range
        same_gpu=True                     Treats the files' GPUs as one
        offset={"rank1.json": "-20ms"}    Moves files or folders
        timezone="Europe/Berlin"          The zone of logs that give none
        mps_cap={4120: 70}                Declares processes MPS clients with these caps
        interval="500ms"                  The time between the rows of logs without times
        start="2026-03-20T14:00:00Z"      When such logs began
        columns=["time", "gpu_util"]      What the columns of a CSV log hold
        align_ranks=True                  Moves ranks' files so that their collectives end together
        step="iteration"                  The ranges that are the steps
        stream_name={7: "compute"}        Names streams. A key may also be (pid, stream)
        categories="rules.toml"           Your own rules for kernels' categories
        nsys="/opt/nsys/bin/nsys"         The nsys for a report that cannot be read directly
        most_records="100M"               How many events and samples of a large file may be in memory

    `interval`, `start` and `columns` also take a mapping from files to values.
    """
    range_flags = flags_of({"from_": options.pop("from_", None), "to": options.pop("to", None)}, READING)
    opening = Command("summary", ("--json", *range_flags))
    inputs = Inputs(paths, options, opening, allow_partial)

    summary = json.loads(inputs.run_once(opening))
    is_simulated = any(source["simulated"] for source in summary["sources"])
    return Trace(inputs, range_flags, is_simulated)


class Trace:
    """What `gpulanes.open` gives. Its methods are the commands of the program, with the columns of their CSV."""

    def __init__(self, inputs: Inputs, range_flags: tuple[str, ...], is_simulated: bool) -> None:
        self._inputs = inputs
        self._range_flags = range_flags
        self.is_simulated = is_simulated

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files and folders that were opened."""
        return self._inputs.paths

    def between(self, from_: Time | None = None, to: Time | None = None) -> Trace:
        """The same files with another range, in place of any that this has. None leaves an end open."""
        range_flags = flags_of({"from_": from_, "to": to}, READING)
        return Trace(self._inputs, range_flags, self.is_simulated)

    def summary(self) -> dict[str, Any]:
        """Who ran on each GPU, how they shared it, and the findings, as `summary --json` gives them."""
        summary: dict[str, Any] = json.loads(self._inputs.run_once(self._command("summary", "--json")))
        return summary

    def kernels(self) -> Table:
        """Statistics for each GPU, process and kernel name, largest total first."""
        return self._table("kernels")

    def neighbours(self, beside: Literal["process", "stream", "kernel"] = "process") -> Table:
        """Each kernel's duration alone, and beside each other process, or each other stream or kernel of its own."""
        return self._table("kernels", "--neighbours", f"--beside={plain_text(beside)}")

    def kernels_at(self, time: Time) -> Table:
        """The kernels in flight at a time, with their launch, wait and run times."""
        return self._table("kernels", f"--at={time_text(time)}")

    def calls(self) -> Table:
        """Statistics for each API call."""
        return self._table("calls")

    def copies(self) -> Table:
        """Statistics for each kind of copy."""
        return self._table("copies")

    def ranges(self, *, exact_names: bool = False, shapes: bool = False) -> Table:
        """The GPU time that each range, operator or Python frame launched.

        `exact_names` keeps apart names that differ only in a number, and `shapes` each combination of input shapes.
        """
        flags = []
        if exact_names:
            flags.append("--exact-names")
        if shapes:
            flags.append("--shapes")

        return self._table("ranges", *flags)

    def steps(self) -> Table:
        """Where the time of each step went."""
        return self._table("steps")

    def ranks(self) -> Table:
        """How long each rank waited in collectives, and how long it made the others wait."""
        return self._table("ranks")

    def query(self, sql: str) -> Table:
        """Runs one SELECT over kernels, graphs, copies, memsets, calls, ranges, arguments and samples."""
        operands = (plain_text(sql),)

        columns = columns_of_json(self._inputs.run(self._command("query", "--json", operands=operands)))
        if not columns:
            # Only CSV names the columns of a result that has no rows.
            columns = columns_of_csv(self._inputs.run(self._command("query", "--csv", operands=operands)))

        return Table(columns, self.is_simulated)

    def figure(self, **options: Unpack[FigureOptions]) -> Figure:
        """Draws the timeline, with the options of `gpulanes render`. Lengths are in points.

        width=240, height=200              The size. One column of a paper is about 240 wide
        scale=4                            Pixels per point
        text_size=9                        The size of the labels
        theme="dark", color_by="stream"    The colours
        wall_clock=True                    Labels the ruler with the time of day
        expand=True, collapse=True         Opens everything, or draws each process as one lane
        lane=["Sharing", "kernels"]        Draws only these lanes, processes or GPUs
        hide_lane="API calls"              Leaves these out
        rename={"train.py": "Training"}    Gives lanes, processes, GPUs or runs other labels
        no_legend=True, no_caption=True    Leaves out what is below the lanes
        details=True                       Adds pids, threads, evidence and the names of files
        host_names=True                    Names the hosts
        """
        return Figure(self._inputs, self._command("render"), options)

    def export(self, path: StrPath, *, anonymize: bool = False, force: bool = False) -> Path:
        """Writes one file, which ends in .html (a page with the viewer), .gpulanes, .json, .csv or .parquet.

        `anonymize` leaves out host names, user names, paths and command lines. `force` replaces a file that exists.
        """
        output = absolute(path)

        flags = [f"--output={output}"]
        if anonymize:
            flags.append("--anonymize")
        if force:
            flags.append("--force")

        self._inputs.run(self._command("export", *flags))
        return output

    def __repr__(self) -> str:
        heading = title("Trace", self.paths, self.is_simulated)
        for flag in self._range_flags:
            heading += " " + flag.removeprefix("--").replace("=", " ")

        lines = [heading]
        summary = self._inputs.kept_output(self._command("summary", "--json"))
        if summary is not None:
            lines.extend(summary_lines(json.loads(summary)))

        return "<" + "\n  ".join(lines) + ">"

    def _command(self, name: str, *flags: str, operands: tuple[str, ...] = ()) -> Command:
        return Command(name, (*flags, *self._range_flags), operands)

    def _table(self, name: str, *flags: str) -> Table:
        output = self._inputs.run_once(self._command(name, "--csv", *flags))
        return Table(columns_of_csv(output), self.is_simulated)
