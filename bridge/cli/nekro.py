"""What `maidlink init --nekro` and `maidlink nekro-plugin` do."""

import fcntl
import socket
import struct
import sys
from pathlib import Path

from bridge.cli.bots import copy_plugin
from bridge.cli.output import print_text
from bridge.config.address import Address, is_loopback
from bridge.config.load import load
from bridge.config.write import add_nekro
from bridge.errors import ConfigError

PORT = 8766
USUAL_BRIDGE = "172.17.0.1"
_SIOCGIFADDR = 0x8915


def set_up_nekro(file: Path, address: Address | None) -> None:
    before = load(file)
    if any(client.name == "nekro" for client in before.clients):
        raise ConfigError(
            f"{file} has a client called nekro already, and was not changed; its token is there"
        )
    bridge = _docker_host()
    address = before.http.address if before.http else address or Address(bridge, PORT)
    token = add_nekro(file, address)
    scheme = "https" if before.http and before.http.cert_file else "http"
    host = "host.docker.internal" if address.host in (bridge, "0.0.0.0", "::") else address.host
    print_text(
        f"""Added a client for Nekro Agent to {file}. Now:

1. Restart maidlink (sudo systemctl restart maidlink).
2. Run: maidlink nekro-plugin NEKRO_DATA_FOLDER
3. Restart Nekro, switch the plugin "maidlink" on in its web UI, and enter:
     URL    {scheme}://{Address(host, address.port)}
     TOKEN  {token}

If Nekro's Compose file lacks it (the one with NapCat does), add under the service nekro_agent:
     extra_hosts: ["host.docker.internal:host-gateway"]"""
    )
    if is_loopback(host):
        print_text(
            f"\nA container cannot reach {host}. If Nekro runs in Docker, set http.address to {bridge}:{PORT}"
        )


def install_plugin(folder: Path) -> Path:
    """Copy the plugin's package into Nekro's data folder, or its workdir, and give the copy's path."""
    workdir = folder if folder.resolve().name == "workdir" else folder / "plugins" / "workdir"
    # Release 0.1.0 was one file. Nekro would load it too, under the same name.
    return copy_plugin("nekro", workdir / "maidlink", outdated=[workdir / "maidlink.py"])


def _docker_host() -> str:
    """Where a container's host.docker.internal leads. Docker Desktop forwards it to loopback."""
    if sys.platform != "linux":
        return "127.0.0.1"
    try:
        with socket.socket(
            socket.AF_INET, socket.SOCK_DGRAM
        ) as probe:  # It asks the kernel, and sends nothing.
            return socket.inet_ntoa(fcntl.ioctl(probe, _SIOCGIFADDR, struct.pack("256s", b"docker0"))[20:24])
    except OSError:
        return USUAL_BRIDGE
