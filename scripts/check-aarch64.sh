#!/usr/bin/env bash
# Cross-builds the headless program and its agent for aarch64 Linux, and runs their tests under qemu.
# Arguments choose tests by name.
#
#   scripts/check-aarch64.sh record::
#
# Needs `rustup target add aarch64-unknown-linux-gnu`, Linux 6.7 or later with user namespaces, and
# Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user. It needs no root.
#
# All tests take over an hour on two cores. qemu 7.2 can deadlock in its own glib when a test starts a program. If a
# test waits and uses no CPU, kill the test runner's child, and run that test again by name.
set -euo pipefail
cd "$(dirname "$0")/.."

export TARGET_CC=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$TARGET_CC
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=scripts/run-aarch64.sh

left_out=(
  # qemu 7.2 lacks the ioctl TCGETS2, so the terminal's modes cannot be read.
  record::status_line::
  # Under it, posix_spawn succeeds for a program that does not exist.
  a_command_that_cannot_run_leaves_no_file
  a_file_is_replaced_only_with_force_and_only_once_recording_starts
  # Under it, /proc/self/status lists no signal as ignored.
  a_signal_ignored_under_nohup_stays_ignored
  # It answers for /proc/self/maps with a file that it writes, so no Rust program starts under `ulimit -f 0`.
  a_file_size_limit_is_an_error_and_leaves_nothing
)
printf 'Left out, since qemu cannot run it: %s\n' "${left_out[@]}"

cargo test --locked --no-default-features --no-fail-fast --target aarch64-unknown-linux-gnu \
  -- "${left_out[@]/#/--skip=}" "$@"
