"""Figures, exports, and how results look."""

import re
from pathlib import Path
from xml.etree import ElementTree

import gpulanes
import pyarrow.parquet
import pytest


def test_a_figure_is_shown_and_saved(shared):
    figure = shared.between("10ms", "20ms").figure(width=700, height=900, scale=2, theme="dark")

    assert ElementTree.fromstring(figure._repr_svg_()).get("width") == "700"
    assert "serve.py" in figure.svg
    assert figure.save("-a.svg").read_text(encoding="utf-8") == figure.svg

    png = figure.save(Path("a.png")).read_bytes()
    assert int.from_bytes(png[16:20], "big") == 1400


def test_two_figures_in_one_notebook_share_no_id(shared):
    first = shared.figure()._repr_svg_()
    second = shared.figure(width=600)._repr_svg_()

    ids = set(re.findall(r'id="(\w+)"', first))
    assert ids
    assert ids == set(re.findall(r"url\(#(\w+)\)", first))
    assert ids.isdisjoint(re.findall(r'id="(\w+)"', second))


def test_an_export_has_the_range_and_replaces_only_by_force(trace):
    saved = trace.between("2ms").export("part.gpulanes")
    assert gpulanes.open(saved).kernels()["name"] == ["relu"]

    with pytest.raises(gpulanes.Error, match="exists"):
        trace.export(saved)
    with pytest.raises(gpulanes.Error, match="is one of the inputs"):
        trace.export("train.json", force=True)

    trace.export(saved, force=True)
    assert gpulanes.open(saved).kernels()["name"] == ["gemm", "relu"]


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
