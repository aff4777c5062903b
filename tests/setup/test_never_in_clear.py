"""A link to another machine has TLS. tests/mod has the same with the jar."""

import json
import socket
import ssl
from contextlib import contextmanager

import httpx
import pytest
import trustme
from websockets.sync.client import connect

from bridge.app.setup.bot_files import NEKRO
from bridge.base.client import Client
from bridge.base.config.load import load
from bridge.base.config.mod import MOD_CONFIG, read_mod_config
from bridge.bots.client import _trust_in
from bridge.sim.demo.processes import MAIDLINK, free_port, running, wait_for
from protocol.limits import SUBPROTOCOL
from tests.setup.games import make_game
from tests.setup.test_bots import SETTINGS, astrbot_in, write
from tests.setup.test_bots import settings as bots_settings
from tests.setup.test_setup import everything


def trusting(certificate):
    """As strict as Python 3.13 is."""
    context = _trust_in(certificate if "BEGIN" in certificate else as_pem(certificate))
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


def as_pem(base64):
    return f"-----BEGIN CERTIFICATE-----\n{base64}\n-----END CERTIFICATE-----"


@contextmanager
def daemon(config):
    def status():
        with Client(str(load(config).socket)) as client:
            return client.ask("status")

    with running([*MAIDLINK, "run", "--config", str(config)]):
        wait_for("the daemon", status)
        yield status


def test_running_it_again_upgrades_one_link_and_cuts_nobody_off(setup, folder, config):
    """The ports are on loopback, as behind a tunnel, so no name that is dialled matches the certificate."""
    games, bots = free_port(), free_port()
    write(
        config,
        f'state_dir = "state"\n[debug]\nsocket = "s"\n[listen]\naddress = {games}\n[http]\naddress = {bots}\n'
        '[servers.far]\ntoken = "far"\n[servers.other]\ntoken = "other"\n'
        '[[http.clients]]\nname = "astrbot"\ntoken = "bot"\n[[http.clients]]\nname = "web"\ntoken = "web"\n',
    )
    write(make_game(game := folder / "game") / MOD_CONFIG, "url = ws://tunnel.example:9000/far\ntoken = far")
    data = astrbot_in(folder / "data")
    write(data / SETTINGS, json.dumps({"url": "http://tunnel.example:9001", "token": "bot"}))
    said = setup(game, "--astrbot", data)
    mod, bot = read_mod_config(game), bots_settings(data)
    assert (mod["url"], bot["url"]) == ("wss://tunnel.example:9000/far", "https://tunnel.example:9001")
    assert "now encrypted" in said and "url or certificate has changed" in said
    assert not any(b"PRIVATE" in (text or b"") for text in (everything(game) | everything(data)).values())
    before = everything(folder)
    assert "changed" not in setup(game, "--astrbot", data) and everything(folder) == before

    def dial(name, tls):
        address = f"{'wss' if tls else 'ws'}://tunnel.example:9000/{name}"
        headers = {"Authorization": f"Bearer {name}"}
        tunnel = socket.create_connection(("127.0.0.1", games))
        return connect(address, sock=tunnel, ssl=tls, subprotocols=[SUBPROTOCOL], additional_headers=headers)

    def get(scheme, token, **options):
        with httpx.Client(trust_env=False, headers={"Authorization": f"Bearer {token}"}, **options) as client:
            return client.get(f"{scheme}://127.0.0.1:{bots}/v1/status").status_code

    with daemon(config) as status, dial("far", trusting(mod["certificate"])), dial("other", None):
        wait_for(
            "both links", lambda: all(each["counters"]["connects"] for each in status()["servers"].values())
        )
        in_clear = {name: "in clear" in str(each["problems"]) for name, each in status()["servers"].items()}
        assert in_clear == {"far": False, "other": True}
        assert get("https", "bot", verify=trusting(bot["certificate"])) == get("http", "web") == 200
        with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            get("https", "bot", verify=trusting(trustme.CA().cert_pem.bytes().decode()))


def test_one_certificate_serves_every_address_and_both_bots(setup, folder, config):
    setup("--address", "home.example:9000")
    first = read_mod_config(upload := config.with_name("maidlink-upload"))
    setup("--address", "[2001:db8::1]:9000")
    assert read_mod_config(upload) == first | {"url": "wss://[2001:db8::1]:9000/survival"}
    setup("--nekro", folder / "up", "--address", "home.example:9001")
    nekro = NEKRO.read((folder / "up" / NEKRO.settings).read_text())
    assert ssl.PEM_cert_to_DER_cert(nekro["certificate"]) == ssl.PEM_cert_to_DER_cert(
        as_pem(first["certificate"])
    )


def test_a_lost_key_is_replaced(setup, config):
    setup("--address", "home.example:9000")
    first = read_mod_config(upload := config.with_name("maidlink-upload"))
    config.with_name("maidlink-key.pem").unlink()
    assert "a new certificate" in setup("--address", "home.example:9000")
    assert read_mod_config(upload)["certificate"] != first["certificate"]


def test_on_this_machine_nothing_needs_a_certificate(setup, folder, config):
    setup(game := make_game(folder / "game"), "--address", "home.example:9000")
    setup(game, "--address", "127.0.0.1:9000")
    assert read_mod_config(game).keys() == {"url", "token", "language"} and read_mod_config(game)[
        "url"
    ].startswith("ws:")


@pytest.mark.parametrize("url", ["wss://mc.example:8443/s", "ws://mc.example/s", "ws://mc.example:81/mc/s"])
def test_a_url_that_may_lead_to_a_web_proxy_is_kept(setup, folder, config, url):
    write(make_game(game := folder / "game") / MOD_CONFIG, f"url = {url}\ntoken = t")
    assert ("in clear" in setup(game)) == url.startswith("ws:")
    assert read_mod_config(game) == {"url": url, "token": "t"} and not load(config).listen.cert_file


def test_the_users_own_certificate_is_not_pinned_since_he_renews_it(setup, folder, config):
    write(config, '[listen]\naddress = "0.0.0.0:9000"\ncert_file = "own.pem"\n')
    trustme.CA().issue_cert("home.example").private_key_and_cert_chain_pem.write_to_path(
        config.with_name("own.pem")
    )
    setup(game := make_game(folder / "game"), "--address", "home.example:9000")
    assert read_mod_config(game)["url"].startswith("wss:") and "certificate" not in read_mod_config(game)
    assert not load(config).listen.also_clear
