#!/usr/bin/env bash
# Remakes the pictures in docs/pictures from the real window. Needs Xvfb, xdotool and ImageMagick.
#
#   scripts/screenshot.sh [CORPUS]
#
# CORPUS, or else GPULANES_CORPUS, is the folder of real traces. The README's picture shows one of
# them, and is left as it is without that folder. GPULANES_PROGRAM names a program to use in place
# of building one.
set -euo pipefail

corpus=${1:-${GPULANES_CORPUS:-}}
[ -z "$corpus" ] || corpus=$(realpath -e "$corpus")
program=${GPULANES_PROGRAM:-}
[ -z "$program" ] || program=$(realpath -e "$program")
cd "$(dirname "$0")/.."

if [ -z "$program" ]; then
  cargo build
  program=${CARGO_TARGET_DIR:-target}/debug/gpulanes
fi

width=1280
height=800
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$scratch"' EXIT

# Without -noreset, the server restarts after each window and refuses the next one meanwhile.
Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 "${width}x${height}x24" 3>"$scratch/display" &
timeout 60 sh -c "until [ -s '$scratch/display' ]; do sleep 0.2; done"
DISPLAY=":$(cat "$scratch/display")"
export DISPLAY
unset WAYLAND_DISPLAY

screen_checksum() {
  import -window root -depth 8 rgb:- | cksum
}

# Waits until the screen has stayed the same for two seconds, however slow the machine is. A text
# field's cursor never stops blinking, so this gives up after a while.
settle() {
  local before now unchanged=0
  before=$(screen_checksum)

  for _ in $(seq 40); do
    sleep 0.5
    now=$(screen_checksum)
    if [ "$now" = "$before" ]; then
      unchanged=$((unchanged + 1))
    else
      unchanged=0
    fi

    [ "$unchanged" -lt 4 ] || return 0
    before=$now
  done
}

# Opens the window with these arguments, and with the settings of a new user.
open_window() {
  local home window
  home=$(mktemp -d -p "$scratch")
  XDG_DATA_HOME=$home XDG_CONFIG_HOME=$home "$program" "$@" &
  window_process=$!

  window=$(timeout 120 xdotool search --sync --onlyvisible --pid "$window_process" | tail -1)
  xdotool windowmove "$window" 0 0 windowsize "$window" "$width" "$height" windowfocus --sync "$window"

  # Nothing in this corner has a tooltip.
  xdotool mousemove $((width - 1)) $((height - 1))
  settle
}

press() {
  for key in "$@"; do
    xdotool key "$key"
    sleep 1
  done
}

# Saves the screen under this name, in 256 colours to keep the file small, and closes the window.
take_picture() {
  settle
  import -window root "$scratch/screen.png"
  convert "$scratch/screen.png" -strip +dither -colors 256 -define png:compression-level=9 "PNG8:docs/pictures/$1.png"

  kill "$window_process"
  wait "$window_process" || true
}

open_window sample-traces/mps-70-30.gpulanes
press 1
take_picture first-look

open_window sample-traces/mps-70-30.gpulanes --from 20ms --to 30ms
press 1
take_picture range

open_window sample-traces/mps-70-30.gpulanes --from 20ms --to 30ms
press ctrl+f
xdotool type --delay 200 flash
settle
press Return Return Escape 2
take_picture kernel

open_window sample-traces/time-sliced.gpulanes --from 20ms --to 30ms
press 1
take_picture time-sliced

if [ -n "$corpus" ]; then
  # The README credits this trace, and names its licence.
  open_window "$corpus/kineto/2023-two-ranks-one-run"
  take_picture two-ranks
else
  echo "No corpus was given, so docs/pictures/two-ranks.png stays as it is." >&2
fi
