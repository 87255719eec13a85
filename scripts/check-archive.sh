#!/usr/bin/env bash
# Unpacks an archive away from the checkout, and has its program simulate, draw, export and reopen a trace.
#
#   scripts/check-archive.sh ARCHIVE
#
# ARCHIVE comes from scripts/pack-archive.sh, and must be for this machine. Needs tar, or unzip for a zip file.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
archive=${1:?give the archive}

fail() {
  echo "failed: $1" >&2
  exit 1
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
case $archive in
  *.zip) unzip -q "$archive" -d "$scratch" ;;
  *) tar -xzf "$archive" -C "$scratch" ;;
esac
cp "$root/sample-traces/mps-70-30.toml" "$scratch"
cd "$scratch"
mv gpulanes-* unpacked

for file in README.md docs/installing.md LICENSE-MIT LICENSE-APACHE LICENSE-THIRD-PARTY; do
  [ -s "unpacked/$file" ] || fail "the archive lacks $file"
done

# The program must have a viewer of its own.
unset GPULANES_VIEWER
unpacked/gpulanes --version
unpacked/gpulanes simulate mps-70-30.toml -o run.gpulanes
unpacked/gpulanes render run.gpulanes -o run.png
unpacked/gpulanes export run.gpulanes -o run.html

unpacked/gpulanes kernels --csv run.gpulanes >saved.csv
unpacked/gpulanes kernels --csv run.html >exported.csv
[ "$(wc -l <saved.csv)" -gt 1 ] || fail "the trace has no kernels"
[ "$(cat saved.csv)" = "$(cat exported.csv)" ] || fail "the exported page has other kernels than the trace"
echo "ok: $archive"
