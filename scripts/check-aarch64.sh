#!/usr/bin/env bash
# Cross-builds the headless program and its agent for aarch64 Linux, and runs their tests under qemu.
# Arguments go to `cargo test`:
#
#   scripts/check-aarch64.sh --test suite record::
#
# Needs `rustup target add aarch64-unknown-linux-gnu`, Linux 6.7 or later with user namespaces, and
# Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user. It needs no root.
set -euo pipefail
cd "$(dirname "$0")/.."

export TARGET_CC=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$TARGET_CC
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=scripts/run-aarch64.sh

cargo test --locked --no-default-features --no-fail-fast --target aarch64-unknown-linux-gnu "$@"
