#!/usr/bin/env bash
# Packs a wheel's program, with its licences and the manual, as an archive for people without Python.
# The archive is written beside the wheel, and its path is printed.
#
#   scripts/pack-archive.sh WHEEL
#
# WHEEL comes from scripts/build-wheel.sh, and may be for any platform. Needs Python 3 and tar.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

fail() {
  echo "error: $1" >&2
  exit 1
}

[ $# -eq 1 ] || fail "give one wheel"
wheel=$1
[ -f "$wheel" ] || fail "there is no wheel $wheel. scripts/build-wheel.sh makes one"

case $wheel in
  *manylinux*_x86_64.whl) platform=linux-x86_64 ;;
  *manylinux*_aarch64.whl) platform=linux-aarch64 ;;
  *macosx*_x86_64.whl) platform=macos-x86_64 ;;
  *macosx*_arm64.whl) platform=macos-aarch64 ;;
  *win_amd64.whl) platform=windows-x86_64 ;;
  *) fail "the name of $wheel ends in no known platform" ;;
esac
version=$(basename "$wheel" | cut -d- -f2)
name=gpulanes-$version-$platform

# Windows may have only the second name.
python=python3
python3 -c '' 2>/dev/null || python=python

# It lies beside the wheel, so that the finished archive gets its place by a rename.
folder=$(cd "$(dirname "$wheel")" && pwd)
scratch=$(mktemp -d "$folder/.packing.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
"$python" -m zipfile -e "$wheel" "$scratch/wheel"
cd "$scratch"

mkdir "$name"
cp wheel/*.data/scripts/gpulanes* "$name"
chmod +x "$name"/gpulanes*
cp wheel/*.dist-info/licenses/* "$name"
cp -R "$root/README.md" "$root/docs" "$name"

if [[ $platform == windows-* ]]; then
  archive=$name.zip
  "$python" -m zipfile -c "$archive" "$name"
else
  archive=$name.tar.gz
  # Without the variable, the tar of macOS adds hidden files of its own.
  COPYFILE_DISABLE=1 tar -czf "$archive" "$name"
fi

mv "$archive" "$folder"
echo "$folder/$archive"
