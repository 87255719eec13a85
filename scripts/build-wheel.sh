#!/usr/bin/env bash
# Builds a wheel in dist/ that holds the whole program and its Python module.
#
#   scripts/build-wheel.sh [TARGET]
#
# TARGET is a Rust target, by default this machine's. A wheel for Linux is linked by zig, for glibc 2.28. The stripped
# program is also left in target/TARGET/release/.
#
# Needs Rust, and Python 3.9 or later with venv. It installs maturin and zig under target/, or CARGO_TARGET_DIR.
# GPULANES_VIEWER names the viewer to embed. Without it, scripts/build-web.sh runs first and has needs of its own.
set -euo pipefail

maturin_version=1.17.3
zig_version=0.17.1

# Cargo runs elsewhere, so paths must be absolute. Programs for Windows need the drive letter that `pwd -W` gives.
absolute() {
  local folder
  folder=$(cd "$(dirname "$1")" && { pwd -W 2>/dev/null || pwd; })
  echo "$folder/$(basename "$1")"
}

if [ -n "${GPULANES_VIEWER:-}" ]; then
  if [ ! -f "$GPULANES_VIEWER" ]; then
    echo "GPULANES_VIEWER names $GPULANES_VIEWER, which is not a file. scripts/build-web.sh makes a viewer." >&2
    exit 1
  fi
  GPULANES_VIEWER=$(absolute "$GPULANES_VIEWER")
fi

if [ -n "${CARGO_TARGET_DIR:-}" ]; then
  mkdir -p "$CARGO_TARGET_DIR"
  CARGO_TARGET_DIR=$(absolute "$CARGO_TARGET_DIR")
fi

cd "$(dirname "$0")/.."
target=${1:-$(rustc --print host-tuple)}

if [ -z "${GPULANES_VIEWER:-}" ]; then
  scripts/build-web.sh
  GPULANES_VIEWER=$(absolute dist/gpulanes.html)
fi
export GPULANES_VIEWER

packages=("maturin==$maturin_version")
options=(--release --locked --target "$target" --out dist)
if [[ $target == *-linux-gnu ]]; then
  packages+=("ziglang==$zig_version")
  options+=(--zig --compatibility manylinux_2_28 --auditwheel check)
fi

# The linker's path depends on this one, and Cargo rebuilds everything when that changes. So it lies with the build.
tools=${CARGO_TARGET_DIR:-target}/wheel-tools
if python3 -c '' 2>/dev/null; then
  python3 -m venv "$tools"
else
  python -m venv "$tools"
fi

programs=$tools/bin
[ -d "$programs" ] || programs=$tools/Scripts
PATH=$(cd "$programs" && pwd):$PATH
python -m pip install --quiet --disable-pip-version-check "${packages[@]}"

python scripts/third-party-licences.py "$target" LICENSE-THIRD-PARTY
maturin build "${options[@]}"
