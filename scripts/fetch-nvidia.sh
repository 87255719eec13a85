#!/usr/bin/env bash
# Fetches what some tests check against: CUPTI and NVTX from PyPI, libcuda from conda-forge, and Debian's MPS
# daemon. They are under NVIDIA's licences and stay out of the project.
set -euo pipefail
script=$(realpath "$0")
target=${1:?usage: fetch-nvidia.sh FOLDER}
mkdir -p "$target"
cd "$target"
# A change to this script calls for another fetch.
! cmp -s "$script" complete || exit 0

fetch_cuda() {
  local version=$1
  shift
  rm -rf wheels "$version"
  mkdir -p "$version/include"
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --dest wheels "$@"
  for wheel in wheels/*.whl; do
    python3 -m zipfile -e "$wheel" wheels/unpacked
  done
  for headers in wheels/unpacked/nvidia/*/include; do
    cp -r "$headers" "$version"
  done
  cp wheels/unpacked/nvidia/*/lib/libcupti.so.* "$version/libcupti.so"
  rm -r wheels
}

fetch_cuda 11.8 nvidia-cuda-{cupti-cu11==11.8.87,runtime-cu11==11.8.89,nvcc-cu11==11.8.89}
fetch_cuda 12.9 nvidia-cuda-{cupti-cu12==12.9.79,runtime-cu12==12.9.79,nvcc-cu12==12.9.86}
fetch_cuda 13.1 nvidia-cuda-{cupti==13.1.115,runtime==13.1.80,crt==13.1.115}
fetch_cuda 13.5 nvidia-cuda-{cupti==13.5.76,runtime==13.5.76,crt==13.5.79}

rm -rf nvtx
python3 -m pip install --quiet --disable-pip-version-check --no-deps --target nvtx nvidia-nvtx==13.5.76 nvtx==0.2.17

# A conda package is a zip file around a tar file.
rm -rf driver conda
mkdir driver conda
package=cuda-compat-impl-595.45.04-h676940d_0
curl --fail --silent --show-error --location --retry 3 --output conda/package.zip \
  "https://conda.anaconda.org/conda-forge/linux-64/$package.conda"
echo "501d1ba0dff19f595f5f5de5d7683b0741aa2e33097310bb53043d7ba0f0b549  conda/package.zip" | sha256sum --check --quiet
python3 -m zipfile -e conda/package.zip conda
tar --extract --zstd --file "conda/pkg-$package.tar.zst" --directory conda
cp conda/cuda-compat/libcuda.so.1 driver
rm -r conda

# The non-free part of the machine's own Debian mirror, with package lists of our own.
mkdir -p apt/lists/partial mps
# shellcheck disable=SC2016
apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) non-free' 'Origin: Debian' 'Component: main' | sort -u >apt/sources.list
private=(-qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/apt/lists"
  -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o "APT::Sandbox::User=$(id -un)")
apt-get "${private[@]}" update
(cd apt && apt-get "${private[@]}" download nvidia-cuda-mps && dpkg -x nvidia-cuda-mps_*.deb unpacked)
cp apt/unpacked/usr/bin/nvidia-cuda-mps-control mps
rm -r apt
cp "$script" complete
