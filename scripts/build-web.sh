#!/usr/bin/env bash
# Makes dist/gpulanes.html: the viewer in one file.
#
# Needs Rust with `rustup target add wasm32-unknown-unknown`, clang and llvm-ar for SQLite and zstd,
# and libdeflate-gzip, which packs the program tighter than gzip does. It installs the matching
# wasm-bindgen under the target folder, unless that is on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

most_bytes=12000000
# Readers and the demangler recurse, and WebAssembly's usual stack is 1 MiB.
stack_bytes=$((8 << 20))

target=wasm32-unknown-unknown
target_folder=${CARGO_TARGET_DIR:-target}
bindings=$target_folder/web-bindings
export CC_wasm32_unknown_unknown=${CC_wasm32_unknown_unknown:-clang}
export AR_wasm32_unknown_unknown=${AR_wasm32_unknown_unknown:-llvm-ar}

fail() {
  echo "build-web.sh: $1" >&2
  exit 1
}

check_tools() {
  if [ ! -d "$(rustc --print target-libdir --target "$target")" ]; then
    fail "Rust lacks the WebAssembly target. Run: rustup target add $target"
  fi
  for tool in "$CC_wasm32_unknown_unknown" "$AR_wasm32_unknown_unknown"; do
    command -v "$tool" >/dev/null || fail "$tool is missing. Install clang and llvm"
  done
  command -v libdeflate-gzip >/dev/null || fail "libdeflate-gzip is missing. Install libdeflate-tools"
}

# The tool has to be of the same version as the crate.
install_wasm_bindgen() {
  local version tools=$target_folder/web-tools
  version=$(cargo pkgid wasm-bindgen | sed 's/.*@//')

  PATH=$PATH:$tools/bin
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    CARGO_PROFILE_DEV_DEBUG=false cargo install wasm-bindgen-cli --debug \
      --version "$version" --bin wasm-bindgen --root "$tools" --target-dir "$tools/build"
    PATH=$tools/bin:$PATH
  fi
}

as_base64() {
  base64 | tr -d '\n'
}

# Prints web/page.html, with each part in the place of its comment.
assemble_page() {
  local line
  while IFS= read -r line; do
    case $line in
      "<!-- icon -->")
        echo "<link rel=\"icon\" href=\"data:image/svg+xml;base64,$(as_base64 <assets/icon.svg)\">"
        ;;
      "<!-- program -->") libdeflate-gzip -12 -c <"$bindings/gpulanes_bg.wasm" | as_base64 ;;
      "<!-- shared scripts -->") cat "$bindings/gpulanes.js" web/errors.js web/given-files.js ;;
      "<!-- worker script -->") cat web/worker.js ;;
      "<!-- page scripts -->") cat web/giving.js web/dropping.js web/jobs.js web/page.js ;;
      *) printf '%s\n' "$line" ;;
    esac
  done <web/page.html
}

check_tools
install_wasm_bindgen

cargo rustc --locked --profile web --target "$target" --bin gpulanes -- "-Clink-arg=-zstack-size=$stack_bytes"
wasm-bindgen --target no-modules --no-typescript --remove-name-section --remove-producers-section \
  --out-dir "$bindings" "$target_folder/$target/web/gpulanes.wasm"

assemble_page >"$bindings/gpulanes.html"
size=$(($(wc -c <"$bindings/gpulanes.html")))
if [ "$size" -gt "$most_bytes" ]; then
  fail "the page has $size bytes, and may have $most_bytes"
fi

mkdir -p dist
mv "$bindings/gpulanes.html" dist/gpulanes.html
echo "dist/gpulanes.html has $size bytes."
