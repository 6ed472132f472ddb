"""drain_tracy.py COMMAND...: runs a Tracy client, and reads and discards what it sends.

Tracy listens and broadcasts on every address, so this refuses to run outside an empty network
namespace (`unshare --net`).
"""

import contextlib
import fcntl
import os
import socket
import struct
import subprocess
import sys
import time

SIOCSIFFLAGS = 0x8914
IFF_UP = 1
ADDRESS = ("127.0.0.1", 8086)
HANDSHAKE = b"TracyPrf" + struct.pack("<I", 76)  # The protocol of Tracy 0.13.
WELCOME = b"\x01"
# Sampling would add to Tracy's cost, and coinstr does none.
SETTINGS = {"TRACY_ONLY_IPV4": "1", "TRACY_NO_SYS_TRACE": "1", "TRACY_NO_SAMPLING": "1"}


def connect(client: subprocess.Popen[bytes]) -> socket.socket:
    while client.poll() is None:
        try:
            return socket.create_connection(ADDRESS)
        except ConnectionRefusedError:
            time.sleep(0.01)
    sys.exit("the Tracy client ended before it listened")


def main() -> int:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit(__doc__)
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    client = subprocess.Popen(sys.argv[1:], env=os.environ | SETTINGS)
    with connect(client) as connection, contextlib.suppress(ConnectionResetError):
        connection.sendall(HANDSHAKE)
        if connection.recv(1) != WELCOME:
            client.kill()
            sys.exit("this is not Tracy 0.13")
        while connection.recv(1 << 20):
            pass
    return client.wait()


if __name__ == "__main__":
    sys.exit(main())
