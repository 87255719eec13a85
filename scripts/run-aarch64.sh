#!/usr/bin/env bash
# Runs an aarch64 program under qemu, and with it every aarch64 program that it starts.
#
#   scripts/run-aarch64.sh PROGRAM [ARGUMENT...]
#
# Needs Linux 6.7 or later with user namespaces, and Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and
# qemu-user. Its rule for starting such programs is in a private namespace, so the machine stays as it is.
set -euo pipefail

if [ "${1:?give the program to run}" != --inside ]; then
  exec unshare --map-root-user --mount "$0" --inside "$(id -u)" "$(id -g)" "$@"
fi
user=$2
group=$3
shift 3

qemu=$(command -v qemu-aarch64) || {
  echo "error: qemu-aarch64 is missing. Install qemu-user" >&2
  exit 1
}

# Each run sees files of its own in this folder.
root=$(realpath "$(dirname "$0")/..")
guest=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}/aarch64-guest")
mkdir -p "$guest"
mount -t tmpfs none "$guest"

aarch64-linux-gnu-gcc -O2 -shared -fPIC -o "$guest/emulated.so" "$root/tests/fakes/emulated.c"

# Linux gives this the program's path, its name and its arguments. The name goes first in qemu's own command line too,
# since the recorder reads it there.
cat >"$guest/start" <<END
#!/bin/bash
exec -a "\$2" ${qemu@Q} -L /usr/aarch64-linux-gnu -E LD_PRELOAD=${guest@Q}/emulated.so:"\$LD_PRELOAD" \\
  -0 "\$2" "\$1" "\${@:3}"
END
chmod +x "$guest/start"

# The start of a little-endian 64-bit ELF program whose machine is aarch64 (0xb7).
magic='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'

# This mount gives the namespace a table of its own. Older kernels refuse it.
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
printf '%s' ":aarch64:M::$magic:$mask:$guest/start:P" >/proc/sys/fs/binfmt_misc/register

exec unshare --map-user="$user" --map-group="$group" "$@"
