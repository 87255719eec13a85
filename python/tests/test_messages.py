"""Errors and warnings, and what happens when files change."""

import os
import shutil
from pathlib import Path

import gpulanes
import pytest


def test_a_bad_file_raises_at_open():
    Path("notes.json").write_text("hello")

    with pytest.raises(gpulanes.Error, match=r"notes\.json: is not in a known format"):
        gpulanes.open("notes.json")
    with pytest.raises(gpulanes.Error, match=r"notes\.json: is not in a known format"):
        gpulanes.open("notes.json", allow_partial=True)


def test_one_bad_file_among_good_ones_raises(write_trace):
    paths = [write_trace("a.json"), write_trace("b.json", kernel_us=200), "missing.json"]

    with pytest.raises(gpulanes.Error, match=r"missing\.json: cannot be read"):
        gpulanes.open(*paths)
    with pytest.raises(gpulanes.Error, match=r"missing\.json: cannot be read"):
        gpulanes.compare(*paths)


def test_an_allowed_failure_warns_once_and_hides_no_other(write_trace):
    with pytest.warns(gpulanes.TraceWarning, match=r"left out .*missing\.json: cannot be read"):
        trace = gpulanes.open(write_trace("a.json"), "missing.json", allow_partial=True)

    assert trace.kernels()["count"] == [2, 1]
    assert trace.export("a.csv").exists()

    with pytest.raises(gpulanes.Error, match=r"^no such table: kernel\b"):
        trace.query("SELECT * FROM kernel")
    with pytest.raises(gpulanes.Error, match="cannot be written"):
        trace.export("no-folder/a.csv")


def test_a_warning_about_a_file_comes_once_from_the_callers_line(write_trace):
    path = write_trace("cut.json")
    path.write_text(path.read_text()[:-40])

    with pytest.warns(gpulanes.TraceWarning, match=r"cut\.json") as caught:
        trace = gpulanes.open(path)

    assert caught[0].filename == __file__
    assert trace.kernels()["count"] == [2, 1]


def test_a_warning_about_a_table_comes_with_it_each_time(trace):
    for _ in range(2):
        with pytest.warns(gpulanes.TraceWarning, match="no kernel was in flight then"):
            assert len(trace.kernels_at("0.9ms")) == 0


def test_a_simulation_gives_a_note(samples):
    with pytest.warns(gpulanes.TraceNote, match="is simulated, not measured"):
        gpulanes.open(samples / "mig.gpulanes")


def test_results_are_kept_until_a_file_changes(write_trace, monkeypatch):
    write_trace("run/a.json", ["old"])
    trace = gpulanes.open("run")
    assert trace.kernels()["name"] == ["old"]

    with monkeypatch.context() as patch:
        patch.setenv("GPULANES_PROGRAM", shutil.which("false"))
        assert trace.kernels()["name"] == ["old"]
        assert trace.summary()["gpus"][0]["kernel_count"] == 1
        with pytest.raises(gpulanes.Error, match="gpulanes ended with status 1"):
            trace.calls()

    write_trace("run/a.json", ["new", "new"])
    assert trace.kernels()["name"] == ["new"]
    assert trace.summary()["gpus"][0]["kernel_count"] == 2

    shutil.rmtree("run")
    with pytest.raises(gpulanes.Error, match="cannot be read"):
        trace.kernels()


def test_what_is_no_path_is_refused():
    os.mkfifo("pipe")

    with pytest.raises(gpulanes.Error, match="is a pipe"):
        gpulanes.open("pipe")
    with pytest.raises(TypeError, match="at least one"):
        gpulanes.open()
    with pytest.raises(TypeError, match=r"open\(\*paths\)"):
        gpulanes.open(["a.json", "b.json"])
    with pytest.raises(ValueError, match="empty"):
        gpulanes.open("")
