"""Hosts and ports."""

import ipaddress

from attrs import frozen

from bridge.base.system.docker import HOST_NAME, docker_host

# A host that stands for every address, and the one by which this machine then reaches itself.
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@frozen
class Address:
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def to_bind(self) -> "Address":
        """Where to listen for those who dial this. A public host is often a router, and cannot be bound."""
        return self if is_loopback(self.host) else Address("::" if ":" in self.host else "0.0.0.0", self.port)

    def clashes_with(self, other: "Address") -> bool:
        """Whether the two cannot both be bound. The port 0 is any that is free."""
        hosts = {self.host, other.host}
        overlap = len(hosts) == 1 or ("0.0.0.0" in hosts and ":" not in "".join(hosts))
        return overlap and self.port == other.port != 0


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_far(host: str) -> bool:
    """Whether whoever dials this host crosses a network. A container on this machine does not."""
    return not is_loopback(host) and host not in (HOST_NAME, docker_host())
