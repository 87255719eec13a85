"""Figures, exports, and how results look."""

from pathlib import Path
from xml.etree import ElementTree

import gpulanes
import pyarrow.parquet
import pytest


def test_a_figure_is_shown_at_twice_the_density_and_saved(shared):
    figure = shared.between("10ms", "20ms").figure(width=500, collapse=True, theme="dark")

    png, size = figure._repr_png_()
    assert int.from_bytes(png[16:20], "big") == 1000
    assert size == {"width": 500}
    assert figure.save(Path("a.png")).read_bytes() == png

    svg = ElementTree.parse(figure.save("-a.svg")).getroot()
    assert svg.get("width") == "500"
    assert {"serve.py", "16 ms"} <= set(svg.itertext())


def test_a_figure_that_cannot_be_drawn_raises_at_once(trace):
    with pytest.raises(gpulanes.UsageError, match="--scale"):
        trace.figure(scale=0)


def test_an_export_has_the_range_and_replaces_only_by_force(trace):
    saved = trace.between("2ms").export("part.gpulanes")
    assert gpulanes.open(saved).kernels()["name"] == ["relu"]

    with pytest.raises(gpulanes.Error, match="exists"):
        trace.export(saved)
    with pytest.raises(gpulanes.Error, match="is one of the inputs"):
        trace.export("train.json", force=True)

    trace.export(saved, force=True)
    assert gpulanes.open(saved).kernels()["name"] == ["gemm", "relu"]


def test_a_trace_is_not_described_by_what_its_file_once_held(trace, write_trace):
    write_trace(trace.paths[0], ["gemm"])
    assert "kernel" not in repr(trace)

    trace.summary()
    assert "1 process, 1 kernel\n" in repr(trace)


def test_a_page_holds_the_trace_and_opens_again(trace, monkeypatch):
    viewer = Path("viewer.html").absolute()
    viewer.write_text(
        '<!doctype html><meta name="generator" content="gpulanes">'
        '<script id="gpulanes-contents" type="application/octet-stream"></script>'
    )
    monkeypatch.setenv("GPULANES_VIEWER", str(viewer))

    page = trace.export("run.html")

    assert page.read_text().startswith("<!doctype html>")
    assert list(gpulanes.open(page).kernels()) == list(trace.kernels())


def test_an_anonymous_export(trace):
    records = pyarrow.parquet.read_table(trace.export("all.parquet", anonymize=True))

    assert records["kind"].to_pylist().count("kernel") == 3
    assert not any("train" in source for source in records["source"].to_pylist())


def test_a_trace_says_what_it_holds(write_trace):
    trace = gpulanes.open(write_trace("a.json"))

    assert repr(trace).startswith("<gpulanes.Trace of a.json\n")
    assert ": 1 process, 3 kernels\n  1 source, " in repr(trace)
    assert repr(trace.between("1ms", "2ms")) == "<gpulanes.Trace of a.json from 1ms to 2ms>"


def test_simulated_data_is_labelled(shared, trace):
    for text in [repr(shared), repr(shared.kernels()), shared.kernels()._repr_html_()]:
        assert "(simulated)" in text

    assert "simulated" not in repr(trace.kernels())


def test_a_table_shows_its_first_rows_and_keeps_names_as_text(write_trace):
    table = gpulanes.open(write_trace("a.json", ["<b>\x1b[31m"] * 12)).query("SELECT name, duration_ns FROM kernels")

    lines = repr(table).splitlines()
    assert lines[:2] == ["name         duration_ns", r"<b>\x1b[31m       100000"]
    assert lines[11:] == ["The first 10 of 12 rows"]
    assert table._repr_html_().count("&lt;b&gt;") == 10
