#!/usr/bin/env bash
# Tests the Python module as it is installed, with a program that is already built.
#
#   scripts/test-python.sh [PROGRAM [PYTEST ARGUMENTS...]]
#
# PROGRAM is by default the debug build that `cargo test` leaves. Nothing is compiled, so maturin only writes the
# metadata here, and the files are laid out as it would lay them. scripts/check-wheel.sh checks a real wheel.
#
# Needs Linux, Cargo, strip, and Python 3.10 or later with venv. It installs its tools under target/.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
program=$(realpath "${1:-${CARGO_TARGET_DIR:-$root/target}/debug/gpulanes}")
cd "$root"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

tools=$root/target/python
[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement python/requirements.txt

contents=$scratch/contents
mkdir "$contents"
metadata=$("$tools/bin/maturin" pep517 write-dist-info --metadata-directory "$contents" | tail -n 1)
scripts=$contents/${metadata%.dist-info}.data/scripts
mkdir -p "$scripts" "$contents/gpulanes"
strip -o "$scripts/gpulanes" "$program"
cp python/gpulanes/*.py python/gpulanes/py.typed "$contents/gpulanes"
"$tools/bin/wheel" pack --dest-dir "$scratch" "$contents"
wheel=$(echo "$scratch"/*.whl)

# The fresh environment borrows pytest, pandas and pyarrow, which take long to install. Its programs are not on PATH.
python=$scratch/environment/bin/python
packages='import sysconfig; print(sysconfig.get_path("purelib"))'
"$tools/bin/python" -m venv --without-pip "$scratch/environment"
"$tools/bin/python" -c "$packages" >"$("$python" -c "$packages")/tools.pth"
"$python" -m pip install --quiet --disable-pip-version-check --no-index "$wheel"

env -u GPULANES_PROGRAM GPULANES_WHEEL="$wheel" "$python" -B -m pytest -p no:cacheprovider --quiet "${@:2}"
