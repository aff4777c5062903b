"""Checks the servers of a config, beside a daemon that may be using them."""

import trio

from bridge.app.check import endpoint
from bridge.app.check.daemon import check_daemon
from bridge.app.check.report import Report
from bridge.base.client import Client
from bridge.base.config.settings import Config, ServerConfig, public_url
from bridge.base.dialects import DIALECTS
from bridge.base.errors import MaidlinkError
from bridge.base.methods import Bindings, Status
from bridge.base.methods.results import BindingRow, DaemonStatus, ServerStatus
from bridge.game.link.rivals import TWO_GAMES


def check_config(config: Config, report: Report) -> None:
    if not config.servers:
        report.add("FAIL", "the config has no server; add a section such as [servers.survival]")
    # The system's daemon has its socket where systemd says, and so not where this user's would be.
    status, bindings = _ask_daemon(str(config.socket)) or _ask_daemon(None) or (None, [])
    links = status["servers"] if status else {}
    for server in config.servers.values():
        url = server.url and public_url(server.url)
        report.begin(server.name, url or "its mod dials in")
        link = links.get(server.name)
        if link and link.get("url") != url:
            link = None
        if server.url and not (link and _would_disturb(link)):
            trio.run(endpoint.check, server, report)
        elif link:
            _report_link(link, report)
        elif status:
            report.add("warn", "not checked: the running daemon does not have this server yet")
        else:
            report.add(
                "warn", "not checked: start the daemon, or take its place with maidlink check --listen"
            )
    if report.failed and not any(link["state"] == "live" for link in links.values()):
        return  # A line would not get as far as the daemon.
    report.begin(None, str(config.socket))
    if status:
        check_daemon(config, status, bindings, report)
    else:
        report.add("warn", "it is not running, so no agent gets anything; start it with: maidlink run")


def check_url(server: ServerConfig, report: Report) -> None:
    running = _ask_daemon(None)
    for name, link in running[0]["servers"].items() if running else ():
        if link.get("url") == public_url(server.url or "") and _would_disturb(link):
            report.add(
                "warn", f"the running daemon uses this game as {name}, and may lose its link for a while"
            )
    trio.run(endpoint.check, server, report)


def _ask_daemon(socket: str | None) -> tuple[DaemonStatus, list[BindingRow]] | None:
    try:
        with Client(socket) as client:
            return client.perform(Status()), client.perform(Bindings())
    except MaidlinkError:
        return None


def _would_disturb(link: ServerStatus) -> bool:
    return link["state"] != "connecting" and not DIALECTS[link["dialect"]].serves_many


def _report_link(link: ServerStatus, report: Report) -> None:
    """The daemon's own view, in place of a second connection."""
    cause = f": {link.get('last_error')}" if link.get("last_error") else ""
    if link["state"] == "connecting" and not cause:
        cause = ": no game has dialled in yet; start it, and see what its log says of the link"
    report.judge(
        link["state"] == "live",
        f"the running daemon's link is live, with {link['maids']} maids",
        f"the running daemon's link is {link['state']}{cause}",
    )
    for problem in link.get("problems", []):
        report.add("FAIL" if problem == TWO_GAMES else "warn", problem)
    if "upgrade" in link:
        report.add("warn", link["upgrade"])
    if url := link.get("url"):
        report.add(
            "warn",
            f"the full test could cost the daemon its link; to run it anyway: maidlink check {url}",
        )
