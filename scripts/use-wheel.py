"""The steps of check-wheel.sh that go through the installed module. It needs nothing else."""

import sys
import warnings
from importlib import metadata, resources
from pathlib import Path

import gpulanes


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"failed: it is not so that {claim}")
    print(f"ok: {claim}")


def check_trace(path: str) -> None:
    names = {file.name for file in metadata.files("gpulanes") or []}
    require({"LICENSE-APACHE", "LICENSE-MIT", "LICENSE-THIRD-PARTY"} <= names, "the wheel has its licences")
    require(resources.files("gpulanes").joinpath("py.typed").is_file(), "the module is marked as typed")

    environment = Path(sys.prefix).resolve()
    require(environment in gpulanes.program_path().resolve().parents, "the module finds its own program")

    trace = gpulanes.open(path)
    in_summary = trace.summary()["gpus"][0]["kernel_count"]
    in_table = sum(trace.kernels()["count"])
    in_query = len(trace.query("SELECT id FROM kernels"))
    require(0 < in_summary == in_table == in_query, f"summary, table and SQL all have {in_summary} kernels")

    picture = trace.figure().save("figure.png")
    require(picture.read_bytes().startswith(b"\x89PNG"), "a figure is saved")


def check_recording(path: str, kernel_count: str) -> None:
    kernels = gpulanes.open(path).kernels()
    is_whole = kernels["short_name"] == ["saxpy"] and kernels["count"] == [int(kernel_count)]
    require(is_whole, f"the recording has the command's {kernel_count} kernels")


def check_page(path: str) -> None:
    trace = gpulanes.open(path)
    page = trace.export("page.html")

    contents = page.read_bytes()
    require(b'<meta name="generator" content="gpulanes">' in contents, f"a page of {len(contents):,} bytes is exported")
    require(list(gpulanes.open(page).kernels()) == list(trace.kernels()), "the page opens with the same kernels")


def main(step: str, *arguments: str) -> None:
    warnings.simplefilter("ignore", gpulanes.TraceNote)

    if step == "trace":
        check_trace(*arguments)
    elif step == "recording":
        check_recording(*arguments)
    else:
        check_page(*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
