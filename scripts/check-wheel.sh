#!/usr/bin/env bash
# Installs a wheel in a fresh environment away from the checkout, and uses it: from Python, to export a page, and on
# Linux to record a command against the fakes. It also checks which glibc the program and its agent ask for.
#
#   scripts/check-wheel.sh [WHEEL]
#
# WHEEL is by default the newest in dist/, and must be for this machine. Needs Python 3.9 or later with venv, and on
# Linux cc and readelf. If GPULANES_SYSROOT names the sysroot of an old glibc, such as that of conda-forge's
# sysroot_linux-64=2.28, the recording is made a second time with that glibc.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
fakes=$root/tests/fakes
kernel_count=250

fail() {
  echo "failed: $1" >&2
  exit 1
}

wheel=${1:-}
if [ -z "$wheel" ]; then
  for candidate in "$root"/dist/*.whl; do
    if [ -z "$wheel" ] || [ "$candidate" -nt "$wheel" ]; then
      wheel=$candidate
    fi
  done
fi
[ -f "$wheel" ] || fail "there is no wheel $wheel. scripts/build-wheel.sh makes one"

sysroot=
[ -z "${GPULANES_SYSROOT:-}" ] || sysroot=$(cd "$GPULANES_SYSROOT" && pwd)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$wheel" "$root/sample-traces/mps-70-30.gpulanes" "$root/scripts/use-wheel.py" "$scratch"
cd "$scratch"
wheel=$(basename "$wheel")
unset GPULANES_VIEWER GPULANES_PROGRAM PYTHONPATH

if python3 -c '' 2>/dev/null; then
  python3 -m venv environment
else
  python -m venv environment
fi

programs=$scratch/environment/bin
[ -d "$programs" ] || programs=$scratch/environment/Scripts
"$programs/python" -m pip install --quiet --disable-pip-version-check --no-index "$wheel"
"$programs/gpulanes" --version
"$programs/python" use-wheel.py trace mps-70-30.gpulanes

# Builds the fakes into a folder, with any further flags for the compiler.
build_fakes() {
  local driver=$1/lib/libcuda.so.1
  local compile=(cc -O2 -fPIC -pthread "${@:2}")
  mkdir -p "$1/lib" "$1/cuda/extras/CUPTI/lib64" "$1/processes"

  "${compile[@]}" -shared -o "$driver" "$fakes/cuda.c" -Wl,-soname,libcuda.so.1 -ldl
  "${compile[@]}" -shared -o "$1/lib/libnvidia-ml.so.1" "$fakes/nvml.c" -ldl
  "${compile[@]}" -shared -o "$1/cuda/extras/CUPTI/lib64/libcupti.so.12" "$fakes/cupti.c" "$driver" -ldl
  "${compile[@]}" -o "$1/program" "$fakes/program.c" "$driver" -ldl
}

# Records with the fakes of a folder, and leaves a copy of the agent there. Any further words start both programs.
record() {
  # shellcheck disable=SC2016 # The recorder sets the variable.
  local keep_agent='cp "$CUDA_INJECTION64_PATH" "$HOME/agent.so" && exec "$@"'

  env -i PATH=/usr/bin:/bin HOME="$1" LD_LIBRARY_PATH="$1/lib" CUDA_HOME="$1/cuda" \
    CUDA_MPS_PIPE_DIRECTORY="$1/pipe" FAKE_PROCESSES="$1/processes" \
    "${@:2}" "$programs/gpulanes" record -o "$1/run.gpulanes" -- \
    /bin/sh -c "$keep_agent" sh "${@:2}" "$1/program" init "kernels=$kernel_count" sync

  "$programs/python" use-wheel.py recording "$1/run.gpulanes" "$kernel_count"
}

check_glibc() {
  local allowed needed
  [[ $wheel =~ manylinux_2_([0-9]+) ]] || fail "$wheel is not a manylinux wheel"
  allowed=${BASH_REMATCH[1]}
  needed=$(readelf --version-info "$1" | sed -n 's/.*Name: GLIBC_2\.\([0-9]*\).*/\1/p' | sort -n | tail -n 1)

  [ "$allowed" -le 28 ] || fail "the wheel is for glibc 2.$allowed"
  [ "$needed" -le "$allowed" ] || fail "$(basename "$1") needs glibc 2.$needed"
  [[ $(readelf --section-headers "$1") != *.symtab* ]] || fail "$(basename "$1") is not stripped"
  echo "ok: $(basename "$1") is stripped, and needs glibc 2.$needed"
}

if [ "$(uname)" = Linux ]; then
  build_fakes "$scratch/fakes"
  record "$scratch/fakes"

  agent=$scratch/fakes/agent.so
  check_glibc "$programs/gpulanes"
  check_glibc "$agent"
  [[ $(readelf --dynamic "$agent") == *NODELETE* ]] || fail "the agent can be unloaded"
  [[ $(readelf --section-headers --wide "$agent") == *.gcc_except_table* ]] || fail "the agent cannot unwind"
  echo "ok: the agent stays loaded, and has the tables to unwind"
fi

if [ -n "$sysroot" ]; then
  loader=$(echo "$sysroot"/lib64/ld-linux-*.so.?)
  start=("$loader" --inhibit-cache --library-path "$sysroot/lib64:$scratch/old/lib")

  build_fakes "$scratch/old" --sysroot="$sysroot" -B "$sysroot/usr/lib64" -L "$sysroot/usr/lib64"
  record "$scratch/old" "${start[@]}"
  echo "ok: that ran with $("${start[@]}" "$sysroot/lib64/libc.so.6" | sed -n 1p)"
fi

"$programs/python" use-wheel.py page mps-70-30.gpulanes
echo "ok: $wheel"
