"""Odd paths, locales, signals, and the ways to install the wheel."""

import os
import signal
import subprocess
import sys

import gpulanes
import pytest

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def python(*arguments, **variables):
    environment = {**os.environ, "PATH": "", **variables}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, encoding="utf-8", check=False
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")
@pytest.mark.parametrize("name", ["-", "--json", "a b=c.json", os.fsdecode(b"caf\xe9.json")])
def test_any_name_is_a_path(write_trace, name):
    write_trace(name)

    assert gpulanes.open(name).kernels()["count"] == [2, 1]


def test_the_home_folder_is_expanded(write_trace, monkeypatch):
    monkeypatch.setenv("HOME", str(write_trace("home/a.json").parent.absolute()))

    assert len(gpulanes.open("~/a.json").kernels()) == 2


def test_inputs_stay_and_outputs_follow_a_change_of_folder(write_trace, tmp_path):
    write_trace("run/a.json")
    write_trace("elsewhere/run/a.json", ["other"])
    trace = gpulanes.open("run", offset={"./run": "1s"})

    os.chdir("elsewhere")

    assert trace.query("SELECT min(start_ns) AS first FROM kernels")["first"] == [1_000_050_000]
    assert trace.kernels()["name"] == ["gemm", "relu"]
    assert trace.export("a.csv").samefile(tmp_path / "elsewhere/a.csv")


def test_text_survives_an_ascii_locale(write_trace):
    write_trace("a.json", ["größe"])
    script = r"""
import gpulanes
name = "gr\xf6\xdfe"
trace = gpulanes.open("a.json", stream_name={7: "\u6d41"})
assert trace.kernels()["name"] == trace.query(f"SELECT name FROM kernels WHERE name = '{name}'")["name"] == [name]
assert "\u6d41" in trace.figure(expand=True, width=600, scale=1).save("a.svg").read_text(encoding="utf-8")
"""

    result = python("-c", script, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")

    assert result.returncode == 0, result.stderr


def test_an_interrupt_ends_the_program_and_leaves_the_trace_usable(trace, monkeypatch):
    children = []
    communicate = subprocess.Popen.communicate

    def interrupted(process):
        # A notebook may interrupt its kernel alone.
        children.append(process)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        return communicate(process)

    usual_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(subprocess.Popen, "communicate", interrupted)
        trace.query(ENDLESS)
    signal.signal(signal.SIGALRM, usual_handler)

    assert children[0].returncode in (-signal.SIGTERM, -signal.SIGKILL)
    assert len(trace.kernels()) == 2


def test_the_module_runs_as_the_program(write_trace):
    done = python("-m", "gpulanes", "kernels", "--csv", write_trace("a.json"))
    assert (done.returncode, done.stdout[:8]) == (0, "gpu,pid,")

    assert python("-m", "gpulanes", "summary").returncode == 2


def test_a_wrong_choice_of_program_is_named(monkeypatch):
    monkeypatch.setenv("GPULANES_PROGRAM", "nothing")

    with pytest.raises(gpulanes.Error, match="GPULANES_PROGRAM names nothing"):
        gpulanes.program_path()


@pytest.mark.skipif("GPULANES_WHEEL" not in os.environ, reason="scripts/test-python.sh names the wheel")
@pytest.mark.parametrize("scheme", ["--target", "--prefix"])
def test_each_installation_finds_its_own_program_and_needs_no_package(write_trace, tmp_path, scheme):
    # --user lays files out as --prefix does, and pip refuses it in a virtual environment.
    place = tmp_path / "place"
    wheel = os.environ["GPULANES_WHEEL"]
    installed = python("-m", "pip", "install", "--no-index", "--ignore-installed", scheme, place, wheel)
    assert installed.returncode == 0, installed.stderr

    (module,) = place.rglob("py.typed")
    write_trace("a.json")
    script = "import gpulanes; print(len(gpulanes.open('a.json').kernels()), gpulanes.program_path())"

    # Without `site`, nothing else that is installed can be imported.
    result = python("-S", "-c", script, PYTHONPATH=str(module.parents[1]))

    assert result.stdout == f"2 {place}/bin/gpulanes\n", result.stderr
