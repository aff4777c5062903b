import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest
from click.testing import CliRunner

from bridge import __version__
from bridge.app.cli import cli
from bridge.app.setup import phrases
from bridge.base.config.load import load
from bridge.base.errors import MaidlinkError
from tests.setup.games import fabric_tlm, forge_tlm, make_game, neoforge_mod, write_jar
from tests.support.rig import script_rig

NEOFORGE_JAR = f"maidlink-neoforge-1.21.1-{__version__}.jar"
FORGE_JAR = f"maidlink-forge-1.20.1-{__version__}.jar"


def settings(game, encoding="utf-8"):
    text = (game / "config/maidlink.properties").read_text(encoding=encoding, errors="replace")
    return dict(re.findall(r"^(\w+) = (.*)", text, re.MULTILINE))


def ours(game):
    return sorted(file.name for file in (game / "mods").iterdir() if not re.search("tlm|addon", file.name))


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refusal(setup, folder, *words):
    before = everything(folder)
    with pytest.raises(MaidlinkError) as caught:
        setup(*words)
    assert everything(folder) == before
    return str(caught.value)


@pytest.mark.parametrize(("tlm", "jar"), [(forge_tlm(), FORGE_JAR), (neoforge_mod(), NEOFORGE_JAR)])
def test_it_installs_the_loaders_jar_and_both_configs(setup, folder, config, tlm, jar):
    said = setup(game := make_game(folder / "我的 世界", tlm))
    token = load(config).servers["survival"].token
    assert ours(game) == [jar]
    assert settings(game) == {"url": "ws://127.0.0.1:8767/survival", "token": token, "language": "en_us"}
    assert token not in said and said.count("Next:") == 1 and "upload" not in said
    before = everything(folder)
    assert "up to date" in setup(game) and everything(folder) == before


@pytest.mark.parametrize(
    ("instance", "pasted"),
    [
        ("PCL 启动器/.minecraft/versions/女仆 1.21", '"{root}/PCL 启动器"'),
        ("PCL/.minecraft/versions/a", "{root}/PCL/.minecraft/"),
        ("PCL/.minecraft/versions/a", "{root}/PCL/.minecraft/versions"),
        ("PCL/.minecraft", "\u202a{root}/PCL/.minecraft/mods"),
        ("Prism/instances/a/minecraft", "& '{root}/Prism/instances/a' "),
        ("Prism/instances/a/.minecraft", "“{root}/Prism”"),
        ("server", '{root}/server/mods/[车万女仆] tlm.jar"'),
    ],
)
def test_it_takes_a_folder_as_people_paste_it(setup, folder, instance, pasted):
    game = make_game(folder / instance)
    write_jar(folder / "PCL/.minecraft/versions/other/mods/other.jar", neoforge_mod(id="other"))
    setup(pasted.format(root=folder))
    assert ours(game) == [NEOFORGE_JAR]


def test_of_several_instances_it_asks_or_changes_nothing(setup, folder, monkeypatch):
    first, second = (make_game(folder / ".minecraft/versions" / name) for name in "ab")
    assert f"\n  {first}\n  {second}\nNothing was changed." in refusal(setup, folder, folder)
    monkeypatch.setattr(
        "bridge.app.cli.setup.sys",
        SimpleNamespace(**vars(sys) | {"stdin": SimpleNamespace(isatty=lambda: True)}),
    )
    monkeypatch.setattr("bridge.app.cli.setup.usual_astrbots", list)
    setup(input=f"{folder}\n\n3\n2\n")
    assert (ours(first), ours(second)) == ([], [NEOFORGE_JAR])


@pytest.mark.parametrize(
    ("tlm", "name", "says"),
    [
        (fabric_tlm(), "tlm.jar", "is for Fabric"),
        (forge_tlm("1.5.3-forge+mc1.19.2", "[1.19.2,1.20)"), "tlm.jar", "Minecraft 1.19.2"),
        (forge_tlm("1.1.8", "[1.18.2,)"), "tlm.jar", "Minecraft [1.18.2,)"),
        (neoforge_mod("2.0.0-neoforge+mc26.1.2"), "tlm.jar", "Minecraft 26.1.2"),
        (
            {"mcmod.info": '[{"modid": "touhou_little_maid", "version": "1.2"}]'},
            "tlm.jar",
            "Minecraft 1.12.2",
        ),
        (forge_tlm("1.5.2-forge+mc1.20.1"), "tlm.jar", "1.5.2-forge+mc1.20.1. Our mod needs 1.5.3"),
        (forge_tlm("1.1.13"), "tlm.jar", "1.1.13. Our mod needs 1.5.3"),
        (neoforge_mod("1.5.3-snapshot-1"), "tlm.jar", "Our mod needs 1.5.3"),
        (neoforge_mod(), "tlm.jar.disabled", "is disabled"),
        (neoforge_mod(id="other"), "tlm.jar", "Touhou Little Maid is not among the mods"),
        ({"META-INF/mods.toml": "[[mods"}, "tlm.jar", "could not be read:\n"),
    ],
)
def test_a_game_that_our_jar_does_not_suit_is_named_and_left_alone(setup, folder, tlm, name, says):
    game = make_game(folder / "game", tlm, name)
    assert says in refusal(setup, folder, game)
    assert refusal(setup, folder, game, "--language", "zh-CN").endswith("没有做任何改动。")


def test_a_later_tlm_is_taken_and_a_wrong_folder_is_not(setup, folder):
    assert "there is no folder" in refusal(setup, folder, folder / "typo")
    assert "no mods folder" in refusal(setup, folder, folder)
    assert "give the game's folder" in refusal(setup, folder)
    setup(make_game(folder / "game", forge_tlm("1.10.0-forge+mc1.20.1")))


def test_an_upgrade_replaces_our_jar_and_keeps_what_the_user_wrote(setup, folder, config):
    setup(game := make_game(folder / "game"), "--name", "生存服")
    write_jar(
        (game / "mods" / NEOFORGE_JAR).rename(game / "mods/[桥] renamed.jar"),
        neoforge_mod("0.2.0", id="maidlink"),
    )
    mod_config = game / "config/maidlink.properties"
    mod_config.write_bytes(mod_config.read_bytes() + "# 我的注释\ntick_budget_ms = 2\n".encode())
    daemons, mods = config.read_bytes(), settings(game)
    setup(game, "--language", "ja")
    assert ours(game) == [NEOFORGE_JAR] and config.read_bytes() == daemons
    assert settings(game) == mods | {"language": "ja_jp"} and "# 我的注释".encode() in mod_config.read_bytes()
    write_jar(game / "mods" / NEOFORGE_JAR, neoforge_mod("99.0", id="maidlink"))
    assert "newer than this maidlink" in setup(game)


def test_a_lost_config_of_the_daemons_is_made_from_the_mods(setup, folder, config):
    (make_game(game := folder / "game") / "config").mkdir()
    text = 'url = ws\\://127.0.0.1:9000/old\nToken: "their token"  # mine\n'
    (game / "config/maidlink.properties").write_text(text, encoding="utf-16")
    setup(game)
    assert (load(config).servers["old"].token, load(config).listen.address.port) == ("their token", 9000)
    assert settings(game, "utf-16") == {"url": "ws://127.0.0.1:9000/old", "token": "their token"}


def test_a_second_game_and_a_copy_get_names_of_their_own_but_a_moved_one_keeps_its(setup, folder, config):
    setup(first := make_game(folder / "first"))
    (make_game(second := folder / "创造 服") / "config").mkdir()
    (second / "config/maidlink.properties").write_text("url = ws://127.0.0.1:8767/survival\ntoken =\n")
    setup(second)
    assert "Another game has the name survival" in setup(copy := shutil.copytree(first, folder / "copy"))
    setup(moved := first.rename(folder / "moved"))
    servers = load(config).servers
    assert list(servers) == ["survival", "创造-服", "copy"]
    assert [settings(game)["token"] for game in (moved, second, copy)] == [
        each.token for each in servers.values()
    ]
    assert len({each.token for each in servers.values()}) == 3


def test_a_mistyped_token_is_mended(setup, folder, config):
    setup(game := make_game(folder / "game"))
    right, file = settings(game), game / "config/maidlink.properties"
    file.write_bytes(file.read_bytes().replace(b"token = ", b"token = x"))
    setup(game)
    assert settings(game) == right and list(load(config).servers) == ["survival"]


@pytest.mark.parametrize("has_config", [False, True])
def test_a_failure_at_the_last_step_leaves_nothing(setup, folder, config, has_config):
    if has_config:
        setup(make_game(folder / "first"))
    game = make_game(folder / "game")
    write_jar(game / "mods/old.jar", neoforge_mod("0.2.0", id="maidlink"))
    (game / "config").write_text("a file, where a folder is needed")
    assert "cannot write" in refusal(setup, folder, game)


def test_for_another_machine_it_names_the_files_and_the_port(setup, folder, config, monkeypatch):
    said = setup(game := make_game(folder / "game", forge_tlm()), "--address", "home.example:9000")
    assert re.search(rf"{FORGE_JAR}\n +into mods/\n.*maidlink.properties\n +into config/", said)
    assert "no open port" in said and str(load(config).listen.address) == "0.0.0.0:9000"
    setup(game)
    assert settings(game)["url"] == "wss://home.example:9000/survival"
    monkeypatch.chdir(folder)
    for _ in range(2):
        said = setup("--address", "home.example:9000", "--name", "rented")
        assert "for Forge 1.20.1" in said and "for NeoForge 1.21.1" in said
        upload = config.with_name("maidlink-upload-rented")
        assert sorted(each.name for each in upload.iterdir()) == ["config", FORGE_JAR, NEOFORGE_JAR]
        assert settings(upload)["token"] == load(config).servers["rented"].token


def test_a_rented_host_keeps_its_name_and_token_from_any_folder(setup, config, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)
    setup("--address", "home.example:9000")
    first = load(config).servers
    monkeypatch.chdir(tmp_path)
    assert "Delete any older maidlink jar" in setup("--address", "tunnel.example:9000")
    assert load(config).servers == first
    assert settings(config.with_name("maidlink-upload"))["url"] == "wss://tunnel.example:9000/survival"


def test_a_path_with_spaces_needs_no_quotes(setup, folder):
    game = make_game(folder / "my world")
    setup(*str(game).split(" "))
    assert settings(game)["token"]


def test_it_speaks_chinese_in_a_chinese_locale(setup, folder):
    assert "下一步" in setup(game := make_game(folder / "game"), env={"LC_ALL": "zh_CN.UTF-8"})
    assert "Next" in setup(game, "--language", "en_us", env={"LC_ALL": "zh_CN.UTF-8"})
    for chinese, english in (each for each in vars(phrases).values() if isinstance(each, tuple)):
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", chinese))


def test_without_the_option_the_config_is_here_or_in_the_users_folder(setup, folder, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_config_path", lambda name, **options: folder / "home" / name)
    monkeypatch.chdir(folder)
    with pytest.raises(MaidlinkError, match="first run: maidlink setup"):
        CliRunner().invoke(cli, ["run"], catch_exceptions=False)
    assert (
        "with: maidlink start\n" in CliRunner().invoke(cli, ["setup", str(make_game(folder / "game"))]).output
    )
    assert str(Path("home", "maidlink")) in CliRunner().invoke(cli, ["config", "check"]).output
    CliRunner().invoke(cli, ["init", "--url", "ws://127.0.0.1:8765/maidbridge"])
    assert CliRunner().invoke(cli, ["config", "check"]).output.startswith("maidlink.toml is valid")


@pytest.mark.parametrize(
    ("mod", "is_old"), [("0.2.0 (NeoForge)", True), (__version__, False), ("0.10.0", False)]
)
async def test_status_says_when_the_games_jar_is_older(nursery, autojump_clock, mod, is_old):
    rig = await script_rig(nursery)
    await rig.mod.send("hello", mod=f"maidlink-mod {mod}")
    assert ("jar is older" in rig.status().get("upgrade", "")) == is_old
    assert rig.status()["problems"] == []


def test_the_service_is_left_to_the_systems_systemctl(setup, folder, config, monkeypatch):
    monkeypatch.setattr("bridge.base.system.paths.SYSTEM_CONFIG", str(config))
    monkeypatch.setattr("bridge.base.system.paths.SYSTEM_SOCKET", str(folder / "run/s"))
    assert setup(make_game(folder / "game")).endswith("with: sudo systemctl start maidlink\n")
    with pytest.raises(MaidlinkError, match="sudo systemctl stop maidlink"):
        CliRunner().invoke(cli, ["stop", "--config", str(config)], catch_exceptions=False)
