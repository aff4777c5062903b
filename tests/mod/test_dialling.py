"""Each obstacle on the way to the daemon is either passed, or named. All of them are on loopback."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import pytest
import trustme

from bridge.base.config.mod import read_mod_config, write_mod_config
from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import free_port
from tests.mod.support import TOKEN, Daemon, logged, maidlink

# These are all the names that the game knows, so it asks no DNS server.
HOSTS = """\
::1 both.test other.test
127.0.0.1 both.test other.test maid_daemon daemon.test localhost
"""
IPV6_FIRST = {"java.net.preferIPv6Addresses": "system"}  # As NeoForge starts a server.


class Game:
    def __init__(self, host, settings):
        self.host, self.settings = host, settings

    def dial(self, url, more=""):
        """Gives what the log says of that URL."""
        new = self.settings.with_suffix(".new")
        new.write_text(f"url = {url}\ntoken = {TOKEN}\n{more}")
        new.replace(self.settings)
        return self.host.hear(f"The link to {url} is")


@contextmanager
def running_game(folder, **properties):
    (folder / "hosts").write_text(HOSTS)
    properties = IPV6_FIRST | {"jdk.net.hosts.file": str(folder / "hosts")} | properties
    with mod_host(folder / "game", **properties) as host:
        host.hear("token is not set")
        yield Game(host, folder / "game/config/maidlink.properties")
        assert not logged(host, TOKEN)


@contextmanager
def listening(handle):
    """Gives the port of a server that hands each connection to `handle`."""

    def serve(connection, *_):
        with suppress(OSError):
            handle(connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), serve) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def answering(status, header="Server: nginx"):
    def handle(connection):
        connection.recv(65536)
        connection.sendall(f"HTTP/1.1 {status} X\r\n{header}\r\nContent-Length: 0\r\n\r\n".encode())

    return listening(handle)


def relay(connection, port):
    with socket.create_connection(("127.0.0.1", port)) as daemon:
        while True:
            for ready in select.select([connection, daemon], [], [])[0]:
                if not (data := ready.recv(65536)):
                    return
                (daemon if ready is connection else connection).sendall(data)


@pytest.mark.parametrize("name", ["both.test", "maid_daemon"])
def test_it_reaches_a_second_address_and_a_name_with_an_underscore(folder, name):
    daemon = Daemon(folder)
    with running_game(folder) as game:
        assert "nothing is listening" in game.dial(f"ws://{name}:{daemon.port}/s")
        with daemon.running():
            daemon.live()


def test_a_second_address_is_still_asked_for_the_name_and_must_prove_it(folder):
    authority, daemon, asked = trustme.CA(), Daemon(folder), set()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("both.test", "127.0.0.1").configure_cert(tls)
    tls.sni_callback = lambda _, name, __: asked.add(name)

    def reverse_proxy(connection):
        with tls.wrap_socket(connection, server_side=True) as secure:
            relay(secure, daemon.port)

    trust = f"ca_file = {folder / 'ca.pem'}"
    with daemon.running(), listening(reverse_proxy) as port, running_game(folder) as game:
        assert "certificate is for another name" in game.dial(f"wss://other.test:{port}/s", trust)
        assert "is up" in game.dial(f"wss://both.test:{port}/s", trust)
        assert asked == {"other.test", "both.test"}


def test_each_fault_of_tls_is_named(folder):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    dates = {"not_before": datetime(2020, 1, 1, tzinfo=UTC), "not_after": datetime(2021, 1, 1, tzinfo=UTC)}
    authority.issue_cert("127.0.0.1", **dates).private_key_and_cert_chain_pem.write_to_path(
        folder / "old.pem"
    )
    daemon = Daemon(folder, 'cert_file = "old.pem"')
    with daemon.running(), running_game(folder) as game:
        assert "use wss://" in game.dial(daemon.url)
        secure = daemon.url.replace("ws:", "wss:")
        assert "not valid today" in game.dial(secure, f"ca_file = {folder / 'ca.pem'}")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_is_off_is_named_and_passed_by(folder, scheme):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("daemon.test").private_key_and_cert_chain_pem.write_to_path(folder / "daemon.pem")
    daemon = Daemon(folder, 'cert_file = "daemon.pem"' if scheme == "https" else "")
    url = f"{scheme.replace('http', 'ws')}://daemon.test:{daemon.port}/s"
    with running_game(folder, **{f"{scheme}.proxyHost": "127.0.0.1", f"{scheme}.proxyPort": port}) as game:
        line = game.dial(url, f"ca_file = {folder / 'ca.pem'}")
        assert f"proxy 127.0.0.1:{port} is off, and without it nothing is listening" in line
        with daemon.running():
            daemon.live()


def test_a_proxy_is_used_where_it_works_and_named_where_it_does_not(folder):
    daemon = Daemon(folder)

    def proxy(connection):
        request = connection.recv(65536)
        status = 200 if b"hidden.test" in request else 407 if b"login.test" in request else 502
        connection.sendall(b"HTTP/1.1 %d X\r\nContent-Length: 0\r\n\r\n" % status)
        if status == 200:
            relay(connection, daemon.port)

    with (
        daemon.running(),
        listening(proxy) as port,
        running_game(folder, **{"http.proxyHost": "127.0.0.1", "http.proxyPort": port}) as game,
    ):
        assert "does not get through, and without it the host's name" in game.dial("ws://nowhere.test/s")
        assert "asks for a login" in game.dial("ws://login.test/s")
        assert "is up" in game.dial("ws://hidden.test/s")


@pytest.mark.parametrize(
    "answers",
    [
        {
            (502,): "cannot reach the daemon (HTTP 502)",
            (522,): "cannot reach the daemon",
            (301,): "redirects",
        },
        {(401, "WWW-Authenticate: Basic"): "login of its own", (426,): "Upgrade header", (403,): "firewall"},
    ],
)
def test_a_reverse_proxys_answers_are_explained(folder, answers):
    with running_game(folder) as game:
        for answer, expected in answers.items():
            with answering(*answer) as port:
                assert expected in game.dial(f"ws://127.0.0.1:{port}/s")


def test_a_reverse_proxy_that_goes_by_name_and_lacks_the_first_address_is_named(folder):
    with answering(404) as port, running_game(folder) as game:
        assert "first address fails, and at 127.0.0.1" in game.dial(f"ws://both.test:{port}/s")


def test_a_config_in_gbk_is_named_and_works_once_it_is_saved_again(folder):
    daemon = Daemon(folder)
    text = f"url = {daemon.url}\r\ntoken = “{TOKEN}”\r\n"
    with daemon.running(), running_game(folder) as game:
        game.settings.write_bytes(text.encode("gbk"))
        assert "save it as UTF-8" in game.host.hear("line 2 cannot be read")
        game.settings.write_bytes(text.encode())
        daemon.live()


def test_it_trusts_the_certificate_from_setup_under_any_name_and_no_other(folder):
    daemon, certificates = Daemon(folder), {}
    for name, config in (("another", folder / "another/maidlink.toml"), ("s", daemon.config)):
        maidlink("setup", "--config", config, "--name", name, "--address", "home.example:9000", check=True)
        certificates[name] = read_mod_config(config.with_name(f"maidlink-upload-{name}"))["certificate"]
    url = f"wss://daemon.test:{daemon.port}/s"
    with daemon.running(), running_game(folder) as game:
        assert "run `maidlink setup` again" in game.dial(url, f"certificate = {certificates['another']}")
        write_mod_config(game.settings.parents[1], url, TOKEN, certificate=certificates["s"][:-40])
        game.host.hear("certificate is damaged")
        write_mod_config(game.settings.parents[1], url, TOKEN, certificate=certificates["s"])
        daemon.live()
        assert daemon.server()["problems"] == []
