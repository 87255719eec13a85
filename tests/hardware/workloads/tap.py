"""`tap.py COMMAND...` takes the recorder's place for one process, and prints its CUPTI records as lines of JSON.

It runs under `gpulanes record`, and reads the format of src/record/local/agent/wire.rs.
"""

from __future__ import annotations

import json
import os
import socket
import struct
import subprocess
import sys
from collections.abc import Iterator

MESSAGE_HEADER = struct.Struct("=BI")
ENTRY_HEADER = struct.Struct("=II")
BATCH = 2
NAME = 0xFFFFFFFF


def split(data: bytes, header: struct.Struct) -> Iterator[tuple[int, bytes]]:
    """Messages and entries both have a tag and a length before their bytes."""
    position = 0
    while position < len(data):
        tag, length = header.unpack_from(data, position)
        position += header.size + length
        yield tag, data[position - length : position]


def print_records(batch: bytes) -> None:
    names: dict[int, str] = {}
    for label, data in split(batch, ENTRY_HEADER):
        if label == NAME:
            names[len(names)] = data.decode()
        else:
            kind = int.from_bytes(data[:4], sys.byteorder)
            print(json.dumps({"kind": kind, "name": names.get(label), "hex": data.hex()}))


def main() -> int:
    path = f"{os.environ['GPULANES_AGENT_SOCKET']}-tap"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        listener.settimeout(30)
        command = subprocess.Popen(sys.argv[1:], env={**os.environ, "GPULANES_AGENT_SOCKET": path})
        connection, _ = listener.accept()

    with connection, connection.makefile("rb") as stream:
        messages = stream.read()
    status = command.wait()

    for tag, payload in split(messages, MESSAGE_HEADER):
        if tag == BATCH:
            print_records(payload)
    return status


if __name__ == "__main__":
    sys.exit(main())
