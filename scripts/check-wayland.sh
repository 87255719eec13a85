#!/usr/bin/env bash
# Opens a trace in the window under Wayland, with no X display, and saves a screenshot to look at.
#
#   scripts/check-wayland.sh PROGRAM [SCREENSHOT.png]
#
# Needs weston and Mesa's EGL (on Debian: weston libegl1 libgl1-mesa-dri), and no desktop or GPU.
# Like GNOME, weston draws no title bars, so the one in the picture is the window's own.
set -euo pipefail
program=$(realpath "${1:?give the gpulanes program}")
root=$(realpath "$(dirname "$0")/..")
screenshot=$(realpath -m "${2:-${CARGO_TARGET_DIR:-$root/target}/wayland.png}")

scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "error: $1" >&2
  # The lines of the protocol start with a bracket and a number of milliseconds.
  grep -hsvE '^\[ *[0-9]+\.[0-9]+\]' weston.log window.log | tail -n 20 >&2
  exit 1
}

# Waits up to a minute for a command to succeed, while the last job that was started still runs.
await() {
  for _ in $(seq 120); do
    if "${@:2}"; then
      return
    fi
    kill -0 $! 2>/dev/null || break
    sleep 0.5
  done
  fail "it never happened that $1"
}

# The title changes once the trace is loaded, so a frame after that shows the trace.
has_drawn_trace() {
  sed -n '/set_title("MPS at/,$p' window.log | grep 'attach(wl_buffer' >/dev/null
}

unset DISPLAY WAYLAND_SOCKET
export WAYLAND_DISPLAY=wayland-check XDG_RUNTIME_DIR=$scratch XDG_DATA_HOME=$scratch XDG_CONFIG_HOME=$scratch

# Screenshots need --debug. The screen has room for the window at its first size, with a frame.
weston --backend=headless-backend.so --use-pixman --width=1600 --height=1100 --no-config --debug \
  --socket="$WAYLAND_DISPLAY" >weston.log 2>&1 &
await "weston starts" test -S "$WAYLAND_DISPLAY"

touch window.log
WAYLAND_DEBUG=client "$program" "$root/sample-traces/mps-70-70.toml" 2>window.log &
window=$!
await "the window draws the trace" has_drawn_trace
await "the window makes its own frame" grep -q get_subsurface window.log

# The statistics arrive a moment after the lanes.
sleep 3
weston-screenshooter
kill -0 "$window" 2>/dev/null || fail "the window closed by itself"

mkdir -p "$(dirname "$screenshot")"
mv wayland-screenshot*.png "$screenshot"
echo "The window drew the trace under Wayland: $screenshot"
