"""The keyword arguments: that they keep up with the command line, and that each has its effect."""

import re
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path

import gpulanes
import numpy
import pandas
import pytest
from gpulanes._options import PICTURE, READING


def flags_in_help(command):
    """Each flag, and whether it takes a value."""
    text = subprocess.check_output([gpulanes.program_path(), command, "-h"], encoding="utf-8")
    found = re.findall(r"^ +(?:-\w, )?--([\w-]+)( <)?", text, re.MULTILINE)
    return {flag: bool(value) for flag, value in found if flag != "help"}


def flags_in_module(encoders):
    return {name.rstrip("_").replace("_", "-"): encoder is not None for name, encoder in encoders.items()}


def starts(trace):
    return trace.query("SELECT start_ns FROM kernels ORDER BY 1")["start_ns"]


def test_every_reading_option_is_a_keyword():
    assert flags_in_help("summary") == {**flags_in_module(READING), "json": False, "all-findings": False}
    assert list(gpulanes.ReadOptions.__annotations__) == list(READING)

    for name in READING:
        assert f" {name}=" in gpulanes.open.__doc__


def test_every_option_of_a_figure_is_a_keyword():
    assert flags_in_help("render") == {**flags_in_module(READING), **flags_in_module(PICTURE), "output": True}
    assert list(gpulanes.FigureOptions.__annotations__) == list(PICTURE)

    for name in PICTURE:
        assert f" {name}=" in gpulanes.Trace.figure.__doc__


def test_a_figure_has_the_chosen_lanes_and_labels(write_trace):
    trace = gpulanes.open(write_trace("a.json"))

    figure = trace.figure(width=240, lane=["Time busy", "kernels"], hide_lane="Time busy", rename={"Stream 7": "Work"})

    svg = figure.save("a.svg").read_text(encoding="utf-8")
    assert ">Work<" in svg
    assert "Time busy" not in svg
    assert "API calls" not in svg
    assert figure.save("a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("time", ["1ms", "1000 µs", 1_000_000, numpy.int64(1_000_000), timedelta(milliseconds=1)])
def test_a_time_has_several_spellings(write_trace, time):
    trace = gpulanes.open(write_trace("a.json"), from_=time, to="2ms")

    assert starts(trace) == [1_050_000]


def test_between_replaces_the_range(write_trace):
    trace = gpulanes.open(write_trace("a.json"), to="1ms")

    assert starts(trace.between("1ms")) == [1_050_000, 2_050_000]
    assert trace.between().summary()["gpus"][0]["kernel_count"] == 3
    assert trace.summary()["gpus"][0]["kernel_count"] == 1


@pytest.mark.parametrize("key", ["b.json", "run/b.json", Path("run")])
def test_an_offset_names_a_file_or_folder_and_is_exact(write_trace, key):
    paths = [write_trace("a.json", ["first"]), write_trace("run/b.json", ["second"], pid=42, rank=1)]

    trace = gpulanes.open(*paths, offset={key: pandas.Timedelta(-20_001, "ns")})

    assert starts(trace) == [29_999, 50_000]


def test_same_gpu_and_caps(write_trace):
    paths = [write_trace("a.json"), write_trace("b.json", pid=42, rank=1, kernel_us=200)]

    assert len(gpulanes.open(*paths, same_gpu=False).summary()["gpus"]) == 2
    (gpu,) = gpulanes.open(*paths, same_gpu=True, mps_cap={41: 70, 42: 12.5}).summary()["gpus"]

    assert {process["pid"]: process["mps"]["cap_percent"] for process in gpu["processes"]} == {41: 70, 42: 12.5}


def test_steps_streams_and_categories(write_trace):
    Path("rules.toml").write_text('[[rule]]\ncategory = "mine"\ncontains = ["relu"]\n')

    trace = gpulanes.open(
        write_trace("a.json"), step="aten::mm", stream_name={(41, 7): "compute"}, categories=Path("rules.toml")
    )

    assert trace.steps()["cpu_ns"] == [30_000] * 3
    assert trace.kernels()["category"] == ["matrix", "mine"]
    assert "compute" in trace.figure(expand=True, width=600, scale=1).save("a.svg").read_text(encoding="utf-8")

    Path("rules.toml").write_text('[[rule]]\ncategory = "edited"\ncontains = ["relu"]\n')
    assert trace.kernels()["category"] == ["matrix", "edited"]


@pytest.mark.filterwarnings("ignore::gpulanes.TraceWarning")
def test_logs_without_titles_or_times():
    Path("a.csv").write_text("10,1\n20,1\n30,1\n")
    Path("b.csv").write_text("1,40\n1,50\n1,60\n")
    noon = datetime(2026, 3, 20, 12, tzinfo=timezone.utc)

    trace = gpulanes.open(
        "a.csv",
        "b.csv",
        columns={"a.csv": ["gpu_util", "skip"], "b.csv": "skip,gpu_util"},
        interval={None: "2s", "b.csv": timedelta(seconds=3)},
        start={"a.csv": noon, "b.csv": "2026-03-20 14:01:00"},
        timezone=timezone(timedelta(hours=2)),
    )

    seconds = trace.query("SELECT start_ns / 1000000000 AS second FROM samples ORDER BY value")["second"]
    assert [second - seconds[0] for second in seconds] == [0, 2, 4, 60, 63, 66]


@pytest.mark.parametrize(
    ("options", "exception", "words"),
    [
        ({"form": "1s"}, TypeError, "there is no option 'form'. The options are from_, to"),
        ({"from_": 1.5}, TypeError, "from_: 1.5 is not a time"),
        ({"same_gpu": "false"}, TypeError, "same_gpu: give True or False"),
        ({"interval": 1}, TypeError, "interval: 1 has no unit"),
        ({"offset": "a.json=1s"}, TypeError, "offset: give a mapping"),
        ({"to": "soon"}, gpulanes.UsageError, '"soon" is not a duration'),
        ({"offset": {"other.json": "1s"}}, gpulanes.UsageError, "other.json, which is not among the open files"),
    ],
)
def test_a_wrong_option_is_named(write_trace, monkeypatch, options, exception, words):
    # As in Jupyter.
    monkeypatch.setenv("CLICOLOR_FORCE", "1")

    with pytest.raises(exception) as raised:
        gpulanes.open(write_trace("a.json"), **options)

    assert words in str(raised.value)
    assert str(raised.value).isprintable()
