"""A game keeps its name, and with it its maids, through a modpack's update and a move."""

import shutil
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from bridge.base.config.load import load
from bridge.base.config.mod import MOD_CONFIG
from bridge.base.store import schema
from tests.setup.games import make_game
from tests.setup.test_bots import write
from tests.setup.test_setup import refusal, settings

ID = "0b1e7c52-7d0c-4b5e-9a53-6f2d1c0a9e11"


@pytest.fixture
def played(setup, folder, config):
    """A game that has been set up, and whose world the daemon has seen."""
    write(config, 'state_dir = "state"\n')
    setup(game := make_game(folder / "pack 1.0"))
    write(game / "world/maidlink/world-id.txt", f"{ID}\n")
    config.with_name("state").mkdir()
    with closing(sqlite3.connect(config.with_name("state") / "maidlink.db")) as db:
        schema.migrate(db, 0)
        db.execute(
            "INSERT INTO worlds (world, server, id, opened) VALUES ('survival', 'survival', ?, 1)", [ID]
        )
        db.commit()
    return game


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(
        "bridge.app.cli.setup.sys",
        SimpleNamespace(**vars(sys) | {"stdin": SimpleNamespace(isatty=lambda: True)}),
    )


@pytest.mark.parametrize("packs_own", [None, "url = ws://127.0.0.1:8767/author\ntoken = authors"])
def test_a_folder_keeps_its_name_when_a_modpack_replaces_its_config(setup, config, played, packs_own):
    before = settings(played)
    shutil.rmtree(played / "config")
    if packs_own:
        write(played / MOD_CONFIG, packs_own)
    setup(played)
    assert settings(played) == before and list(load(config).servers) == ["survival"]


def test_a_rented_host_gets_its_address_back_too(setup, played):
    setup(played, "--address", "home.example:9000")
    before = settings(played)
    shutil.rmtree(played / "config")
    setup(played, "--address", "home.example:9000")
    assert settings(played) == before


@pytest.mark.parametrize("place", ["world", "saves/新的世界"])
def test_with_no_terminal_a_known_world_changes_nothing(setup, folder, config, played, place):
    shutil.copytree(played / "world", make_game(new := folder / "pack 2.0") / place)
    assert "--name survival. For a copy" in refusal(setup, folder, new)
    setup(new, "--name", "survival")
    setup(new)
    assert settings(new) == settings(played)
    assert {name: each.folder for name, each in load(config).servers.items()} == {"survival": new}


@pytest.mark.parametrize(("answer", "name"), [("y", "survival"), ("n", "copy")])
def test_it_asks_whether_a_copy_is_the_game(setup, folder, played, terminal, answer, name):
    said = setup(copy := shutil.copytree(played, folder / "copy"), input=f"\n{answer}\n")
    assert "Is it the same game?" in said and settings(copy)["url"].endswith(f"/{name}")
    assert (settings(copy)["token"] == settings(played)["token"]) == (answer == "y")
    assert "same game" not in setup(copy)


def test_a_folder_that_was_moved_whole_and_a_new_world_need_no_question(setup, folder, config, played):
    setup(played.rename(folder / "moved"))
    write(make_game(other := folder / "other") / "world/maidlink/world-id.txt", ID.replace("0", "f"))
    setup(other)
    assert list(load(config).servers) == ["survival", "other"]


def test_a_store_that_cannot_be_read_is_no_reason_for_a_new_name(setup, folder, config, played):
    (config.with_name("state") / "maidlink.db").write_text("damaged" * 100)
    assert "with --name" in refusal(setup, folder, shutil.copytree(played, folder / "copy"))


def test_a_game_of_the_release_before_is_known_too(setup, folder, config):
    """Its folder was noted only in the mod's config."""
    setup(game := make_game(folder / "game"))
    write(config, config.read_text().replace("folder =", "# folder ="))
    mark = f"# So that `maidlink setup` can tell a copy of this game from the original, its folder: {game}\n"
    write(game / MOD_CONFIG, (game / MOD_CONFIG).read_text() + mark)
    assert "Another game has the name survival" in setup(shutil.copytree(game, folder / "copy"))
    shutil.rmtree(game / "config")
    assert "--name survival" in refusal(setup, folder, game)
