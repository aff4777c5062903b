"""What `setup` does to files as people have saved them."""

import os

import pytest

from bridge.base.config.load import load
from bridge.base.config.mod import MOD_CONFIG, read_mod_config
from tests.setup.games import make_game
from tests.setup.test_bots import astrbot_in, write
from tests.setup.test_setup import refusal

COMMENTS = [
    ("cp1252", "# Schlüssel für den Server, groß…"),
    ("cp1252", "# Schlüssel für den Server, groß… "),
    ("gbk", "# 女僕的設定 聟"),
    ("big5", "# 種田 功"),
    ("utf-8-sig", "# 女僕\u2028的設定"),
    ("utf-16", "# 女僕的設定"),
]


@pytest.mark.parametrize(("encoding", "comment"), COMMENTS)
def test_the_mods_config_keeps_every_byte(setup, folder, config, encoding, comment):
    setup(game := make_game(folder / "game"), "--name", "mine")
    file = game / MOD_CONFIG
    file.write_text(f"{comment}\n{file.read_text()}tick_budget_ms = 2 {comment}\n", encoding, newline="\r\n")
    before = file.read_bytes(), config.read_bytes()
    setup(game)
    assert (file.read_bytes(), config.read_bytes()) == before


@pytest.mark.parametrize(("encoding", "comment"), COMMENTS)
def test_the_daemons_config_keeps_its_comments(setup, folder, config, encoding, comment):
    write(config, "")
    config.write_text(f"{comment}\n[chats]\nbudget = 900 {comment}\n", encoding, newline="\r\n")
    before = config.read_bytes()
    setup(make_game(folder / "game"), "--name", "生存服", "--astrbot", astrbot_in(folder / "data"))
    assert config.read_bytes().startswith(before)
    assert (list(load(config).servers), load(config).budget) == (["生存服"], 900)


@pytest.mark.parametrize(
    ("encoding", "line"), [("gbk", "token = “abc”"), ("gbk", "token：abc"), ("utf-16-le", "token = abc")]
)
def test_a_setting_that_is_not_unicode_is_refused(setup, folder, encoding, line):
    (make_game(game := folder / "game") / "config").mkdir()
    (game / MOD_CONFIG).write_text(line, encoding)
    assert "line 1 is not Unicode; save it as UTF-8" in refusal(setup, folder, game)


@pytest.mark.parametrize(
    "text",
    [
        # As 0.3.0 added to it: each section at the end.
        '[servers.a]\ntoken = "a"\n[http]\naddress = "9001"\n[[http.clients]]\nname = "c"\ntoken = "c"\n'
        '[listen]\naddress = "9000"\n[[http.clients]]\nname = "d"\ntoken = "d"\n[servers.b]\ntoken = "b"',
        'listen = {address = "9000"}\nservers = {a = {token = "a"}, b = {token = "b"}}\n'
        'http.address = "9001"\n[[http.clients]]\nname = "c"\ntoken = "c"\n'
        '[[http.clients]]\nname = "d"\ntoken = "d"',
        'listen.address = "9000"\n[servers]\na.token = "a"\nb.token = "b"\n[[http.clients]]\nname = "c"\n'
        'token = "c"\n[[http.clients]]\nname = "d"\ntoken = "d"\n[http]\naddress\u3000= "9001"',
    ],
    ids=["out of order", "inline", "dotted"],
)
def test_any_layout_of_the_config_can_be_added_to(setup, folder, config, text):
    write(config, text)
    setup("--address", "home.example:9000", "--name", "new")
    setup(make_game(folder / "game"), "--name", "b")
    setup("--astrbot", folder / "up", "--address", "home.example:9001")
    after = load(config)
    assert (sorted(after.servers), after.servers["b"].folder) == (["a", "b", "new"], folder / "game")
    assert [each.name for each in after.clients] == ["c", "d", "astrbot"]
    assert after.listen.also_clear and after.http.also_clear


@pytest.mark.parametrize(
    ("line", "seconds"), [("timeout = 2.0", 5), ("timeout = 2", 2), ("timeout = 2.05", 2.05)]
)
def test_only_the_old_templates_own_timeout_is_removed(setup, folder, config, line, seconds):
    write(config, f"[commands]\n# How many seconds a caller waits for the game.\n{line}\n\n# Mine.\n")
    setup(make_game(folder / "game"))
    assert load(config).add_on_timeout == seconds and "# Mine." in config.read_text()


def test_a_layout_that_takes_no_client_is_left_alone(setup, folder, config):
    write(config, 'http = {address = "9001"}')
    assert "a line of its own" in refusal(setup, folder, "--astrbot", astrbot_in(folder / "data"))


def test_a_server_that_the_daemon_dials_keeps_its_name(setup, folder, config):
    write(config, '[servers.old]\nurl = "ws://127.0.0.1:8765/maidbridge"')
    assert "remove its section" in refusal(setup, folder, make_game(folder / "game"), "--name", "old")


def test_a_replaced_value_stays_as_a_comment(setup, folder):
    write(make_game(game := folder / "game") / MOD_CONFIG, "Token = earlier\n")
    setup(game)
    assert "# Token = earlier" in (game / MOD_CONFIG).read_text() and len(read_mod_config(game)["token"]) > 40


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_under_sudo_each_user_can_read_his_secrets(setup, folder, config):
    write(config, "")
    os.chown(config, 4321, 4321)
    os.chown(game := make_game(folder / "game"), 1234, 1234)
    setup(game, "--address", "home.example:9000")
    files = [game / MOD_CONFIG, config.with_name("maidlink-key.pem")]
    assert [(each.stat().st_uid, each.stat().st_mode & 0o777) for each in files] == [
        (1234, 0o600),
        (4321, 0o600),
    ]
