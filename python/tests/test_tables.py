"""The summary, the tables and SQL, and their types in Python, Arrow and pandas."""

import json
import random
import subprocess
import sys

import gpulanes
import pandas
import pyarrow
import pytest

# A float cannot hold it.
LARGE = 2**62 + 1

AWKWARD_NAMES = ["NA", "001", "null", "1e5", "true", "=1+1", "-x", "@a", "'quoted'", 'a,"b"', "größe", "x" * 140_000]

TEXT_COLUMNS = {
    *("gpu", "process", "name", "short_name", "category", "kind", "shapes", "types", "grid", "block", "neighbour"),
    *("level", "run", "baseline", "verdict", "cap_evidence", "measure", "change"),
}


def test_the_summary_is_that_of_the_command_line(shared):
    printed = subprocess.check_output([gpulanes.program_path(), "summary", "--json", *shared.paths])

    shared.summary()["gpus"].clear()

    assert shared.summary() == json.loads(printed)


def test_the_tables_of_one_program(trace):
    kernels = [(row["name"], row["pid"], row["count"], row["total_ns"]) for row in trace.kernels()]
    assert kernels == [("gemm", 41, 2, 200_000), ("relu", 41, 1, 100_000)]

    assert trace.calls()["count"] == [3, 3]
    assert trace.copies()["bytes"] == [3 * 4096]
    assert trace.steps()["compute_ns"] == [100_000] * 3
    assert trace.ranges()["count"] == [3, 3]
    assert "ProfilerStep#2" in trace.ranges(exact_names=True)["name"]
    assert "[[2, 3]]" in trace.ranges(shapes=True)["shapes"]

    (in_flight,) = trace.kernels_at("2.1ms")
    assert (in_flight["name"], in_flight["wait_ns"], in_flight["switched_out"]) == ("relu", 35_000, False)


def test_ranks(write_trace):
    collectives = ["ncclDevKernel_AllReduce_Sum_f32_RING_LL"] * 3
    write_trace("job/0.json", collectives, kernel_us=130)
    write_trace("job/1.json", collectives, pid=42, rank=1)

    ranks = gpulanes.open("job", align_ranks=True).ranks()

    assert ranks["rank"] == [0, 1]
    assert ranks["waiting_ns"] == [90_000, 0]


@pytest.mark.filterwarnings("ignore::gpulanes.TraceWarning")
def test_no_column_of_numbers_is_left_as_text(shared, samples):
    comparison = gpulanes.compare(samples / "time-sliced.gpulanes", *shared.paths)
    tables = [
        shared.kernels(),
        shared.neighbours(),
        shared.neighbours("stream"),
        shared.kernels_at("10ms"),
        shared.calls(),
        shared.copies(),
        shared.ranges(),
        shared.ranges(shapes=True),
        shared.steps(),
        shared.ranks(),
        comparison.table(),
        comparison.overall(),
    ]

    for table in tables:
        for field in table.to_arrow().schema:
            assert (field.type == pyarrow.string()) == (field.name in TEXT_COLUMNS), field.name


def test_names_stay_as_they_are(write_trace):
    trace = gpulanes.open(write_trace("a.json", AWKWARD_NAMES))

    for table in [trace.kernels(), trace.query("SELECT name FROM kernels")]:
        assert sorted(table["name"]) == sorted(AWKWARD_NAMES)
        assert table.to_arrow()["name"].to_pylist() == table["name"]
        assert table.to_pandas()["name"].to_list() == table["name"]


def test_random_names_come_back_from_csv(write_trace):
    chance = random.Random(1)
    names = {"".join(chance.choices('=+-@,"\\01.eNA;é', k=chance.randint(1, 5))) for _ in range(200)}

    kernels = gpulanes.open(write_trace("a.json", sorted(names))).kernels()

    assert set(kernels["name"]) == names


def test_large_integers_are_exact_beside_nulls(trace):
    table = trace.query(f"SELECT {LARGE} AS time UNION ALL SELECT NULL")

    assert table["time"] == [LARGE, None]
    assert table.to_arrow()["time"].type == pyarrow.int64()
    assert table.to_arrow()["time"].to_pylist() == [LARGE, None]
    assert int(table.to_pandas()["time"][0]) == LARGE
    assert table.to_pandas()["time"][1] is pandas.NA


def test_a_column_of_sql_may_mix_types(trace):
    table = trace.query(f"SELECT 1 AS a, 1 AS b, {LARGE} AS c UNION ALL SELECT 2.5, 'two', 0.5")

    assert table.to_arrow().to_pydict() == {"a": [1.0, 2.5], "b": ["1", "two"], "c": [str(LARGE), "0.5"]}
    assert table.to_pandas().to_dict("list") == {"a": [1.0, 2.5], "b": [1, "two"], "c": [LARGE, 0.5]}


def test_columns_of_equal_name_are_all_kept(trace):
    (row,) = trace.query("-- A comment is no flag.\nSELECT 1 AS a, 2 AS a, 3 AS a_2")

    assert row == {"a": 1, "a_3": 2, "a_2": 3}


@pytest.mark.parametrize("name", ["kernels", "copies", "calls", "ranges"])
def test_a_result_without_rows_has_the_same_columns(trace, name):
    empty = trace.query(f"SELECT * FROM {name} WHERE 0")

    assert len(empty) == 0
    assert empty.to_arrow().schema == trace.query(f"SELECT * FROM {name}").to_arrow().schema
    assert list(empty.to_pandas()) == empty.columns


def test_a_comparison(write_trace):
    comparison = gpulanes.compare(write_trace("old.json"), write_trace("new.json", kernel_us=200), align_at="aten::mm")

    medians = {row["run"]: row["median_ns"] for row in comparison.table() if row["name"] == "gemm"}
    assert sorted(medians.values()) == [100_000, 200_000]
    assert set(comparison.overall()["run"]) == set(medians)

    svg = comparison.figure(width=600, scale=1).save("runs.svg").read_text(encoding="utf-8")
    assert all(run in svg for run in medians)
    assert repr(comparison) == "<gpulanes.Comparison of old.json, new.json>"


@pytest.mark.parametrize(("package", "method"), [("pyarrow", "to_arrow"), ("pandas", "to_pandas")])
def test_a_missing_extra_is_named(trace, monkeypatch, package, method):
    monkeypatch.setitem(sys.modules, package, None)

    with pytest.raises(ImportError, match=f"pip install {package}"):
        getattr(trace.kernels(), method)()
