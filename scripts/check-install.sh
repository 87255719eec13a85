#!/usr/bin/env bash
# Installs the last commit as users do, outside the checkout, and tests each lone program.
# Needs what .ci/run installs. Arguments go to `cargo install`, such as --debug.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
builds=${CARGO_TARGET_DIR:-$PWD/target}
cargo package --locked --no-verify --target-dir "$scratch"
tar -xf "$scratch"/package/gpulanes-*.crate -C "$scratch"

install_as() {
  (cd "$scratch" && cargo install --locked --target-dir "$builds" --root "$scratch/$1" "${@:2}")
}
install_as package --path "$scratch"/gpulanes-*/ "$@"
install_as git --git "file://$PWD" gpulanes "$@"
install_as headless --path "$scratch"/gpulanes-*/ --no-default-features "$@"
rm -r "$scratch"/gpulanes-*/

for kind in package git headless; do
  tests=(record::kernels record::samples simulate::)
  [ "$kind" = headless ] || tests+=(real_window::a_)
  GPULANES_PROGRAM=$scratch/$kind/bin/gpulanes cargo test --test suite -- --include-ignored "${tests[@]}"
done
