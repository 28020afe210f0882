"""Stands between Branchmark and the JVM of blind runs, and serves the processes that a test starts.

It passes each request on, with the path of its journal added. It answers every other one itself,
with the lines that the run sent back. Requests are in the form that `Request.java` reads.
"""

import json
import os
import socket
import struct
import sys

from family import Family, is_launcher, listen, wait_for_input

# As in `java_launcher.py`.
LAUNCHER = "/jdk/bin/java"
HEAD = struct.Struct(">ci")


def read_exactly(size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        part = os.read(0, size - len(data))
        if not part:
            sys.exit(0)
        data += part
    return bytes(data)


def read_value() -> bytes:
    """Returns it still encoded."""
    head = read_exactly(HEAD.size)
    tag, size = HEAD.unpack(head)
    if tag in b"bs":
        return head + read_exactly(size)
    parts = {b"i": 0, b"l": size, b"m": 2 * size}[tag]
    return head + b"".join(read_value() for _ in range(parts))


def read_request() -> dict[str, bytes]:
    _, size = HEAD.unpack(read_exactly(HEAD.size))
    return {decode_text(read_value()): read_value() for _ in range(size)}


def decode_text(value: bytes) -> str:
    return value[HEAD.size :].decode()


def encode_text(text: str) -> bytes:
    return HEAD.pack(b"s", len(text.encode())) + text.encode()


def encode_request(fields: dict[str, bytes]) -> bytes:
    return HEAD.pack(b"m", len(fields)) + b"".join(encode_text(name) + value for name, value in fields.items())


def relay(descriptor: int) -> None:
    jvm = socket.socket(fileno=descriptor)
    listener = listen()
    jvm.sendall(encode_request(read_request()))
    while True:
        request = read_request()
        family = Family(listener, is_launcher(LAUNCHER))
        request["journal"] = encode_text(family.journal_path)
        family.settings = encode_request({name: value for name, value in request.items() if name != "token"})
        jvm.sendall(encode_request(request))
        wait_for_input(family)
        token = decode_text(read_request()["token"])
        print(f"\n{token}{json.dumps({'lines': family.end()})}", flush=True)
