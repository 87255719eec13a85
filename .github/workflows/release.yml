# Builds the web page, wheels and archives, tries each on its own kind of machine, and attaches them to a draft release.
# A person publishes the draft. Nothing goes to a package index.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

concurrency: release-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.96.0"

jobs:
  page:
    name: Web page
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      tag: ${{ steps.version.outputs.tag }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends clang llvm libdeflate-tools

      - name: Check that the tag is the version
        id: version
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[] | select(.name == "gpulanes").version')
          if [ "$GITHUB_REF_TYPE" = tag ] && [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version"
            exit 1
          fi
          echo "tag=v$version" >>"$GITHUB_OUTPUT"

      - run: scripts/build-web.sh

      - uses: actions/upload-artifact@v4
        with:
          name: page
          path: dist/gpulanes.html
          if-no-files-found: error

  program:
    name: ${{ matrix.target }}
    needs: page
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - uses: actions/download-artifact@v5
        with:
          name: page
          path: target/page

      - name: Build the wheel
        run: scripts/build-wheel.sh "$TARGET_TRIPLE"
        env:
          TARGET_TRIPLE: ${{ matrix.target }}
          GPULANES_VIEWER: target/page/gpulanes.html
          # Windows comes without the runtime of Visual C++.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static

      - run: scripts/check-wheel.sh dist/*.whl

      - name: Pack the archive, and try it
        run: |
          archive=$(scripts/pack-archive.sh dist/*.whl)
          scripts/check-archive.sh "$archive"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/gpulanes-*
          if-no-files-found: error

  # Only this job may write, and it runs none of the project's code.
  draft:
    name: Draft release
    needs: [page, program]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true

      - name: Attach everything, with checksums
        working-directory: dist
        run: |
          sha256sum gpulanes* >SHA256SUMS
          gh release create "$TAG" --draft --target "$GITHUB_SHA" --title "gpulanes ${TAG#v}" --generate-notes ./*
        env:
          TAG: ${{ needs.page.outputs.tag }}
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
