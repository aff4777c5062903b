"""What `maidlink init --nekro` and `maidlink nekro-plugin` do."""

from pathlib import Path

from bridge.app.cli.output import print_text
from bridge.app.setup.plugin_files import copy_plugin
from bridge.base.config.address import Address, is_loopback
from bridge.base.config.load import load
from bridge.base.config.write import BOT_PORT, add_client
from bridge.base.errors import ConfigError
from bridge.base.system.docker import docker_host
from bridge.base.system.wording import HOW_TO_RESTART


def set_up_nekro(file: Path, address: Address | None) -> None:
    before = load(file)
    if any(client.name == "nekro" for client in before.clients):
        raise ConfigError(
            f"{file} has a client called nekro already, and was not changed; its token is there"
        )
    bridge = docker_host()
    address = before.http.address if before.http else address or Address(bridge, BOT_PORT)
    token = add_client(file, "nekro", address)
    scheme = "https" if before.http and before.http.cert_file else "http"
    host = "host.docker.internal" if address.host in (bridge, "0.0.0.0", "::") else address.host
    print_text(
        f"""Added a client for Nekro Agent to {file}. Now:

1. Restart maidlink ({HOW_TO_RESTART}).
2. Run: maidlink nekro-plugin NEKRO_DATA_FOLDER
3. Restart Nekro, switch the plugin "maidlink" on in its web UI, and enter:
     URL    {scheme}://{Address(host, address.port)}
     TOKEN  {token}

If Nekro's Compose file lacks it (the one with NapCat does), add under the service nekro_agent:
     extra_hosts: ["host.docker.internal:host-gateway"]"""
    )
    if is_loopback(host):
        print_text(
            f"\nA container cannot reach {host}. If Nekro runs in Docker, "
            f"set http.address to {bridge}:{BOT_PORT}"
        )


def install_plugin(folder: Path) -> Path:
    """Copy the plugin's package into Nekro's data folder, or its workdir, and give the copy's path."""
    workdir = folder if folder.resolve().name == "workdir" else folder / "plugins" / "workdir"
    # Release 0.1.0 was one file. Nekro would load it too, under the same name.
    return copy_plugin("nekro", workdir / "maidlink", outdated=[workdir / "maidlink.py"])
