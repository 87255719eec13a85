#!/usr/bin/env bash
# Makes docs/screenshot.png from the real window. Needs Xvfb, xdotool and ImageMagick.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$scratch"' EXIT
cargo build

Xvfb -displayfd 3 -nolisten tcp -screen 0 1440x900x24 3>"$scratch/display" &
sleep 2
DISPLAY=":$(cat "$scratch/display")"
export DISPLAY
XDG_DATA_HOME="$scratch" "${CARGO_TARGET_DIR:-target}/debug/gpulanes" sample-traces/mps-70-70.toml &
window=$(timeout 60 xdotool search --sync --name '^MPS at')

# Show the Sharing tab, select a range, and move the pointer out of the way.
xdotool windowmove "$window" 0 0 windowfocus --sync "$window" sleep 1 key 1 sleep 0.5 \
  mousemove 440 180 sleep 0.3 mousedown 1 sleep 0.3 mousemove 600 180 sleep 0.3 mousemove 890 180 sleep 0.3 mouseup 1 \
  mousemove 1150 18 sleep 2
import -window root -depth 8 -strip docs/screenshot.png
