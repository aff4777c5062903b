"""`maidlink setup --astrbot` and `--nekro`. The test of tests/astrbot runs what it installs."""

import json
import os
import stat
from pathlib import Path

import pytest

from bridge import __version__
from bridge.app.setup import bots
from bridge.base.config.load import load
from bridge.base.errors import MaidlinkError
from bridge.bots.client import RELEASE
from tests.setup.games import make_game
from tests.setup.test_setup import everything, refusal

SETTINGS = "config/astrbot_plugin_maidlink_config.json"
PLUGIN = "plugins/astrbot_plugin_maidlink"
NEKRO_SETTINGS = "plugin_data/maidlink.maidlink/config.yaml"
BRIDGE = "172.17.0.9"


@pytest.fixture(autouse=True)
def docker_on_linux(monkeypatch):
    monkeypatch.setattr(bots, "docker_host", lambda: BRIDGE)
    monkeypatch.setattr("bridge.base.config.address.docker_host", lambda: BRIDGE)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def astrbot_in(data):
    write(data / "cmd_config.json", "{}")
    (data / "plugins").mkdir()
    return data


@pytest.fixture
def data(folder):
    return astrbot_in(folder / "机器人" / "data")


@pytest.fixture
def nekro(folder):
    write(folder / "nekro_agent/configs/nekro-agent.yaml", "")
    return folder / "nekro_agent"


def settings(data):
    return json.loads((data / SETTINGS).read_text(encoding="utf-8"))


def test_one_command_sets_a_game_and_its_bot_up_and_can_be_run_again(setup, folder, config, data):
    game = make_game(folder / "server")
    said = setup(game, "--astrbot", data.parent)
    [client] = load(config).clients
    assert (client.name, client.access, list(load(config).servers)) == ("astrbot", "control", ["survival"])
    assert settings(data) == {"url": "http://127.0.0.1:8766", "token": client.token, "language": "en"}
    assert stat.S_IMODE((data / SETTINGS).stat().st_mode) == 0o600 and client.token not in said
    assert (data / PLUGIN / "metadata.yaml").exists() and (data / PLUGIN / "client.py").exists()
    assert f"--astrbot FOLDER --address {BRIDGE}:8766" in said and "/maid pair HIS_GAME_NAME" in said
    before = everything(folder)
    assert "Kept the client astrbot" in setup(game, "--astrbot", data.parent)
    assert everything(folder) == before


def test_the_bot_may_come_before_the_game(setup, folder, config, data):
    assert "请重启 AstrBot" in setup("--astrbot", data, "--language", "zh_cn")
    setup(make_game(folder / "server"))
    assert load(config).servers and load(config).clients[0].token == settings(data)["token"]


@pytest.mark.parametrize(
    ("place", "pasted"),
    [
        ("AstrBot/data", '"{}/AstrBot"'),
        ("AstrBot/data", "{}/AstrBot/data/plugins/"),
        ("AstrBot/data", "{}/AstrBot/data/cmd_config.json"),
        ("me/.astrbot/data", "{}/me"),
        ("me/.astrbot/data", "\u202a{}/me/.astrbot"),
        ("volumes/astrbot/_data", "{}/volumes/astrbot"),
        (".astrbot_launcher/instances/3f2a/core/data", "{}/.astrbot_launcher"),
        (".astrbot_launcher/instances/3f2a/core/data", "{}/.astrbot_launcher/instances/3f2a"),
    ],
)
def test_astrbots_folder_is_found_as_people_paste_it(setup, folder, place, pasted):
    data = astrbot_in(folder / place)
    setup("--astrbot", pasted.format(folder))
    assert (data / PLUGIN / "main.py").exists()


def test_the_users_settings_and_his_own_client_stay(setup, config, data):
    write(config, '[http]\naddress = "9000"\n[[http.clients]]\nname = "mine"\ntoken = "0123456789abcdef"\n')
    his = {
        "url": "https://tunnel.example",
        "token": "0123456789abcdef",
        "players": {"1": "史蒂夫"},
        "language": "zh",
    }
    write(data / SETTINGS, "\ufeff" + json.dumps(his))
    before = config.read_text()
    assert "may only read" in setup("--astrbot", data, "--language", "en_us")
    assert settings(data) == his | {"language": "en"} and config.read_text() == before


@pytest.mark.parametrize(
    ("address", "bound", "advice"),
    [
        ("9000", "127.0.0.1:9000", "runs in Docker"),
        (f"{BRIDGE}:9000", f"{BRIDGE}:9000", "Restart AstrBot"),
        ("host.docker.internal:9000", f"{BRIDGE}:9000", "extra_hosts"),
        ("home.example:9000", "0.0.0.0:9000", "must lead to port 9000"),
    ],
)
def test_the_address_is_where_the_bot_reaches_us(setup, config, data, address, bound, advice):
    said = setup("--astrbot", data, "--address", address)
    scheme = "https" if "example" in address else "http"
    assert str(load(config).http.address) == bound and advice in said and "cannot reach" not in said
    assert settings(data)["url"] == f"{scheme}://{address if ':' in address else bound}"


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_bot_that_turns_out_to_be_in_docker_gets_the_port_unless_others_use_it(
    setup, config, data, is_shared
):
    setup("--astrbot", data)
    if is_shared:
        write(config, config.read_text() + '[[http.clients]]\nname = "other"\ntoken = "0123456789abcdef"\n')
    token = settings(data)["token"]
    said = setup("--astrbot", data, "--address", f"{BRIDGE}:8766")
    assert (f'set address = "{BRIDGE}:8766"' in said) == is_shared
    assert load(config).http.address.host == ("127.0.0.1" if is_shared else BRIDGE)
    assert settings(data) == {"url": f"http://{BRIDGE}:8766", "token": token, "language": "en"}


@pytest.mark.parametrize(("host", "dialled"), [(BRIDGE, BRIDGE), ("127.0.0.1", "host.docker.internal")])
def test_a_docker_volume_needs_no_address(setup, folder, config, monkeypatch, host, dialled):
    monkeypatch.setattr(bots, "docker_host", lambda: host)
    said = setup("--astrbot", data := astrbot_in(folder / "_data"))
    assert load(config).http.address.host == host and settings(data)["url"] == f"http://{dialled}:8766"
    assert "cannot reach" not in said and "extra_hosts" not in said


def test_a_bot_on_another_machine_gets_a_folder_to_upload(setup, folder):
    for _ in range(2):
        assert "Upload all" in setup("--astrbot", folder / "up", "--address", "home.example:8766")
    assert sorted(each.name for each in (folder / "up").iterdir()) == ["config", "plugins"]


def test_what_cannot_be_meant_changes_nothing(setup, folder, data):
    game = make_game(folder / "server")
    for each in "ab":
        astrbot_in(folder / "launcher/instances" / each / "core/data")
    for words, why in [
        ([game, "--astrbot", data, "--address", "9000"], "once for the game"),
        (["--astrbot", data, "--name", "x"], "give its folder too"),
        (["--astrbot", data, "--address", "0.0.0.0:9000"], "at which the bot reaches"),
        ([game, "--astrbot", game], "cmd_config.json"),
        (["--astrbot", game, "--address", "home.example:1"], "cmd_config.json"),
        ([game, "--astrbot", data / "nowhere"], "there is no folder"),
        (["--astrbot", folder / "launcher"], "several copies"),
        (["--nekro", data], "nekro-agent.yaml"),
    ]:
        assert why in refusal(setup, folder, *words)
    for broken in ("{", "[]"):
        write(data / SETTINGS, broken)
        assert "Mend that file" in refusal(setup, folder, game, "--astrbot", data)


@pytest.mark.parametrize("is_upgrade", [False, True])
def test_a_failure_at_the_last_step_leaves_no_half(setup, folder, data, monkeypatch, is_upgrade):
    if is_upgrade:
        write(data / PLUGIN / "main.py", "older")
        write(data / PLUGIN / "main.py.old", "oldest")
        write(data / PLUGIN / "gone.py", "no longer ours")

    def full_disk(file, *_, **__):
        raise OSError(28, "No space left on device", str(file))

    monkeypatch.setattr(bots, "write_secret", full_disk)
    assert "the disk is full" in refusal(setup, folder, make_game(folder / "server"), "--astrbot", data)


def test_nekro_gets_its_settings_and_shares_the_port_with_astrbot(setup, config, nekro, data):
    others = "# Ours.\nLANGUAGE: 'no'\nPLAYERS:\n  URL: Steve\n  '10001': 史蒂夫\n"
    write(nekro / NEKRO_SETTINGS, f"{others}TOKEN: ''\nURL: http://host.docker.internal:8766\n")
    setup("--nekro", nekro / "plugin_data", "--astrbot", data)
    tokens = {client.name: client.token for client in load(config).clients}
    wanted = f'{others}TOKEN: "{tokens["nekro"]}"\nURL: "http://{BRIDGE}:8766"\n'
    assert (nekro / NEKRO_SETTINGS).read_text(encoding="utf-8") == wanted
    assert settings(data) == {"url": f"http://{BRIDGE}:8766", "token": tokens["astrbot"], "language": "en"}
    setup("--nekro", nekro)
    assert (nekro / NEKRO_SETTINGS).read_text(encoding="utf-8") == wanted


@pytest.mark.parametrize("text", ["TOKEN: 'hunter22\n", "TOKEN：hunter22\n", "TOKEN: hunter22\nTOKEN: y\n"])
def test_broken_yaml_is_left_alone_and_not_quoted(setup, folder, nekro, text):
    write(nekro / NEKRO_SETTINGS, text)
    said = refusal(setup, folder, "--nekro", nekro)
    assert "Mend that file" in said and "hunter22" not in said


def test_the_plugins_have_the_projects_version():
    plugins = Path(bots.__file__).parents[2] / "bots"
    assert f"\nversion: {__version__}\n" in (plugins / "astrbot/metadata.yaml").read_text("utf-8")
    assert __version__ == RELEASE


def test_a_bot_and_a_game_never_get_one_port(setup, folder, data):
    assert "the game's port" in refusal(setup, folder, "--astrbot", data, "--address", "home.example:8767")
    setup("--astrbot", data, "--address", "home.example:9000")
    assert "each need their own" in refusal(setup, folder, "--address", "home.example:9000")


def test_a_file_of_the_plugins_that_differs_is_kept(setup, nekro):
    setup("--nekro", nekro)
    edited = [nekro / "plugins/workdir/maidlink" / name for name in ("__init__.py", "gone.py")]
    for file in edited:
        file.write_text("edited")
    setup("--nekro", nekro)
    assert [file.with_suffix(".py.old").read_text() for file in edited] == ["edited"] * 2
    assert [file.exists() for file in edited] == [True, False]


@pytest.mark.parametrize("huge", [SETTINGS, f"{PLUGIN}/main.py", "../../settings/maidlink.toml"])
def test_a_huge_file_is_refused_unread(setup, data, huge):
    write(file := data / huge, "")
    os.truncate(file, 2**31)
    with pytest.raises(MaidlinkError, match="is larger than"):
        setup("--astrbot", data)
    assert file.stat().st_size == 2**31
    file.unlink()


def test_settings_that_are_not_unicode_are_left_alone(setup, folder, data):
    write(data / SETTINGS, "")
    (data / SETTINGS).write_text('{\n"players": {"1": "史蒂夫"}}', encoding="gbk")
    assert "line 2 is not Unicode; save it as UTF-8" in refusal(setup, folder, "--astrbot", data)
