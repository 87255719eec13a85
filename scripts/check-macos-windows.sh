#!/usr/bin/env bash
# Type-checks and lints the program, with its window, for macOS and Windows. Nothing is linked or run.
# Arguments go to `cargo clippy`.
#
# Needs `rustup target add aarch64-apple-darwin x86_64-pc-windows-msvc`, and no SDK.
set -euo pipefail
cd "$(dirname "$0")/.."

# The C code of dependencies cannot be compiled without each system's SDK, so it comes out empty.
# Such libraries must never reach a real build, and have a folder of their own.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/type-checks
mkdir -p "$CARGO_TARGET_DIR"
export TARGET_CC=$CARGO_TARGET_DIR/write-empty-output TARGET_AR=$CARGO_TARGET_DIR/write-empty-output

cat >"$TARGET_CC" <<'END'
#!/bin/sh
# Stands in for a C compiler or an archiver, with the flags of either Unix or Microsoft.
for argument; do
  case $argument in
    -Fo*) : >"${argument#-Fo}" ;;
    -out:*) : >"${argument#-out:}" ;;
    /*.a | /*.o) : >>"$argument" ;;
  esac
done
END
chmod +x "$TARGET_CC"

# Only macros and build scripts get compiled, and optimizing those would take longer than the check.
cargo clippy --locked --keep-going --target aarch64-apple-darwin --target x86_64-pc-windows-msvc \
  --config 'profile.dev.package."*".opt-level=0' "$@" -- -D warnings
