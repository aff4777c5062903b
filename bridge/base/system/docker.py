"""Where a bot in a container finds this machine."""

import socket
import struct
import sys

HOST_NAME = "host.docker.internal"
USUAL_BRIDGE = "172.17.0.1"
_SIOCGIFADDR = 0x8915


def docker_host() -> str:
    """Where a container's host.docker.internal leads. Docker Desktop forwards it to loopback."""
    host = "127.0.0.1"
    if sys.platform == "linux":
        import fcntl

        try:
            with socket.socket(type=socket.SOCK_DGRAM) as probe:  # It asks the kernel, and sends nothing.
                answer = fcntl.ioctl(probe, _SIOCGIFADDR, struct.pack("256s", b"docker0"))
            host = socket.inet_ntoa(answer[20:24])
        except OSError:
            host = USUAL_BRIDGE
    return host
