"""Finds ports on which the daemon can listen."""

import errno
import socket
from pathlib import Path
from typing import Literal

from bridge.app.setup import phrases
from bridge.app.setup.daemon_config import editing
from bridge.app.setup.lines import Line, Refusal
from bridge.base.config.address import EVERYWHERE, Address, is_far
from bridge.base.config.load import load


def is_taken(address: Address) -> bool:
    """Or reserved, as Windows does for Hyper-V. A host that is not there yet, such as Docker's, is not."""
    try:
        socket.create_server(
            (address.host, address.port), family=socket.AF_INET6 if ":" in address.host else socket.AF_INET
        ).close()
    except OSError as error:
        return isinstance(error, PermissionError) or error.errno == errno.EADDRINUSE
    return False


def free_from(usual: Address) -> Address:
    """In steps of two, so that the games' port and the bots' never meet."""
    tried = (Address(usual.host, port) for port in range(usual.port, 65536, 2)[:2000])
    return next((each for each in tried if not is_taken(each)), usual)


def need_free(address: Address) -> None:
    if is_taken(address):
        free = Address(EVERYWHERE.get(address.host, address.host), free_from(address).port)
        raise Refusal(phrases.PORT_TAKEN, address=address, free=free)


def follow_port(config: Path, section: Literal["listen", "http"], dialled: Address | None) -> list[Line]:
    """Move the daemon to the port that a peer here is to dial. One elsewhere may dial a tunnel."""
    endpoint = getattr(load(config), section)
    if not (endpoint and dialled) or is_far(dialled.host) or dialled.port in (0, endpoint.address.port):
        return []
    need_free(moved := Address(endpoint.address.host, dialled.port))
    with editing(config) as settings:
        settings[section]["address"] = str(moved)
    return [Line(phrases.MOVED_PORT, old=endpoint.address.port, new=moved.port)]
