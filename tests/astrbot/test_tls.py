"""The plugin inside AstrBot trusts the certificate that `setup` makes, and no other."""

import json

import trustme

from bridge.app.setup.certificate import secured
from bridge.app.setup.undo import all_or_nothing
from tests.astrbot.peers import SETTINGS, Chat
from tests.astrbot.rig import running


def encrypt(bot, daemon):
    """As for a bot on another machine, but on loopback."""
    with all_or_nothing() as undo:
        url, certificate = secured(undo, daemon.config, "http", daemon.url, is_far=True)
    assert url.startswith("https://")
    file = bot.root / SETTINGS
    file.write_text(json.dumps(json.loads(file.read_text()) | {"url": url, "certificate": certificate}))


def test_it_talks_over_tls_to_its_own_daemon_alone():
    with running(on_jar=None, prepare=encrypt) as (bot, _):
        chat = Chat(bot, 700)
        assert "/maidlink pair" in chat.send("/maid pair Steve")
        bot.set(certificate=trustme.CA().cert_pem.bytes().decode())
        assert "证书" in chat.send("/maid pair Steve")
