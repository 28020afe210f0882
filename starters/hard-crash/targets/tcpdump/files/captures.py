"""Write the starting capture files into the folder given as the argument."""

import struct
import sys
from pathlib import Path

ETHERNET = 1
TCP, UDP, ICMP6 = 6, 17, 58


def ipv4(protocol: int, body: bytes) -> bytes:
    header = struct.pack(">BBHIBBH", 0x45, 0, 20 + len(body), 0, 64, protocol, 0)
    return b"\x08\x00" + header + bytes([192, 0, 2, 1, 192, 0, 2, 2]) + body


def ipv6(protocol: int, body: bytes) -> bytes:
    address = bytes.fromhex("20010db8") + bytes(11) + b"\1"
    return b"\x86\xdd" + struct.pack(">IHBB", 6 << 28, len(body), protocol, 64) + address * 2 + body


def capture(packet: bytes) -> bytes:
    frame = bytes.fromhex("020000000002 020000000001") + packet
    header = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, ETHERNET)
    return header + struct.pack("<IIII", 0, 0, len(frame), len(frame)) + frame


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    payload = bytes(48)
    packets = {
        "udp": ipv4(UDP, struct.pack(">4H", 1024, 7, 8 + len(payload), 0) + payload),
        "tcp": ipv4(TCP, struct.pack(">HHIIBBHI", 1024, 7, 1, 1, 0x50, 0x10, 512, 0) + payload),
        "icmp6": ipv6(ICMP6, b"\x80" + bytes(7) + payload),
    }
    for name, packet in packets.items():
        (folder / f"{name}.pcap").write_bytes(capture(packet))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
