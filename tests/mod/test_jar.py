"""What is in the jar, and how it starts and stops."""

import json
import os
import re
import shutil
import subprocess
import tomllib
import zipfile

import pytest

from bridge import __version__
from bridge.sim.demo.modhost import JARS, java_tool, mod_host
from bridge.sim.demo.processes import wait_for
from tests.mod.support import ROOT, TLM, differing, dump, games_own, logged, on_both_loaders, peer_and_host

MEMBERS = "maidlink/tlm/game-members.txt"
METADATA = {"neoforge": ["META-INF/neoforge.mods.toml"], "forge": ["META-INF/mods.toml", "pack.mcmeta"]}
TABLE = ROOT / "mod/forge/srg.tsv"


def files_of(jar_file):
    with zipfile.ZipFile(jar_file) as jar:
        return {name: jar.read(name) for name in jar.namelist() if not name.endswith("/")}


@on_both_loaders
def test_the_jar_holds_only_our_classes_and_the_core_names_nothing_of_the_game(loader):
    files = files_of(JARS[loader][0])
    others = {
        name
        for name in files
        if not re.match("maidlink/(command|config|game|link|names|text|wire|tlm)/", name)
    }
    assert others == {"META-INF/MANIFEST.MF", *METADATA[loader]}
    metadata = tomllib.loads(files[METADATA[loader][0]].decode())
    assert metadata["mods"][0]["version"] == __version__ and "mixins" not in metadata
    for name, data in files.items():
        if name.endswith(".class"):
            assert int.from_bytes(data[6:8]) == 61, "Java 17"
            assert "/tlm/" in name or not re.search(
                rb"net/minecraft|net/neoforged|com/github|org/apache", data
            )


def test_forge_is_told_in_its_own_words_that_only_the_server_needs_the_mod():
    files = files_of(JARS["forge"][0])
    metadata = tomllib.loads(files["META-INF/mods.toml"].decode())
    assert metadata["mods"][0]["displayTest"] == "IGNORE_SERVER_VERSION"
    needs = {each["modId"]: each["mandatory"] for each in metadata["dependencies"]["maidlink"]}
    assert needs == {"forge": True, "minecraft": True, "touhou_little_maid": True}
    assert json.loads(files["pack.mcmeta"])["pack"]["pack_format"] == 15
    assert not [name for name, data in files.items() if b"neoforged" in data]


@on_both_loaders
def test_the_jar_has_no_trace_of_when_or_with_what_it_was_packed(loader):
    with zipfile.ZipFile(JARS[loader][0]) as jar:
        assert jar.namelist() == sorted(jar.namelist())
        assert jar.read("META-INF/MANIFEST.MF").split() == [b"Manifest-Version:", b"1.0"]
        packing = {(each.date_time, each.compress_type, each.extra[:2]) for each in jar.infolist()}
        assert packing == {((2024, 8, 8, 0, 0, 0), zipfile.ZIP_STORED, b"")}


def test_renaming_fails_on_a_member_with_no_row_and_on_a_row_with_no_use(folder):
    table = folder / "srg.tsv"
    table.write_text(TABLE.read_text().replace("\tgetMaxHealth\t", "\tgetMostHealth\t"))
    jars = [ROOT / f"mod/{module}/target/{module}.jar" for module in ("core", "forge", "forge-host")]
    command = [java_tool("java"), "-cp", os.pathsep.join(map(str, jars)), "maidlink.tools.WriteJar"]
    done = subprocess.run(
        [*command, "--rename", table, folder / "out.jar", *jars[:2]], capture_output=True, text=True
    )
    assert done.returncode == 1 and not (folder / "out.jar").exists()
    assert "no row for net/minecraft/world/entity/LivingEntity getMaxHealth ()F" in done.stderr
    assert "nothing uses the row for net/minecraft/world/entity/LivingEntity getMostHealth" in done.stderr


@on_both_loaders
def test_the_list_of_members_is_that_of_the_built_jar(loader):
    mod_jar, host_jar = JARS[loader]
    command = [java_tool("java"), "-cp", host_jar, "maidlink.tools.ListMembers", mod_jar]
    listed = subprocess.run(command, capture_output=True, check=True).stdout
    with zipfile.ZipFile(mod_jar) as jar:
        assert jar.read(MEMBERS) == listed, "run scripts/build-mod --members, and confirm what is new"


@pytest.mark.parametrize(
    ("stub", "old", "new", "missing"),
    [
        ("Entity", "int getBlockY()", "long getBlockY()", "EntityMaid getBlockY ()I"),
        ("ChatCompletion", "public static Chat", "public Chat", "ChatCompletion create"),
        ("LLMOpenAISite", "public class", "public final class", "extendable com/github"),
        ("LLMCallback", "public LLMCallback addTool", "public final LLMCallback addTool", "overridable com/"),
        ("JsonOps", " implements DynamicOps<JsonElement>", "", "subtype com/mojang/serialization/JsonOps"),
    ],
)
def test_in_a_game_that_differs_it_says_what_is_missing_and_the_game_runs_on(folder, stub, old, new, missing):
    classes = differing(folder, stub, old, new)
    with mod_host(folder, classes=[classes]) as host:
        [line] = wait_for("the list", lambda: [line for line in list(host.lines) if line.startswith("  ")])
        assert missing in line and len(logged(host, "maidlink is switched off")) == 1
        host.tell("kill 灵梦")
        world = dump(host)
        assert len(world["maids"]) == 4 and "site" not in world and not (folder / "config").exists()
        host.tell("restart 0")
        assert "maidlink" not in host.hear("with the threads")


@pytest.mark.parametrize(
    ("stub", "member", "lost"),
    [
        ("IModFileInfo", "versionString", "/maidlink"),
        ("SchedulePos", "getIdlePos", "go_home"),
        ("FavorabilityManager", "getLevel", "maidlink_details"),
        ("EntityMaid", "teleportToOwner", "come_to_owner"),
        ("Pair", "getSecond", "check_work"),
        ("MaidTombstoneEvent", "getTombstone", "tombstone"),
    ],
)
def test_an_extra_that_lacks_a_member_costs_only_itself(folder, stub, member, lost):
    with peer_and_host(folder, classes=[differing(folder, stub, f" {member}(", " renamed(")]) as (peer, host):
        [warning] = logged(host, "maidlink runs without")
        assert lost in warning and logged(host, f"{stub} {member} ")
        assert peer.call(peer.id_of("灵梦"), "switch_work_task", task_id=TLM + "torch")[0] == "OK"
        host.tell("run Steve maidlink")
        host.tell("kill 灵梦")
        found = {each["id"] for each in peer.catalog["categories"]} | peer.events(1)[0]["data"].keys()
        found |= {each["name"] for each in peer.catalog["tools"]}
        found |= {"/maidlink"} if logged(host, "notice Steve: [maidlink]") else set()
        extras = {"/maidlink", "maidlink_details", "come_to_owner", "go_home", "check_work", "tombstone"}
        assert extras - found == {lost}
        assert not logged(host, "failed.")


def test_without_the_private_text_of_a_models_persona_her_owners_is_still_read(folder):
    with peer_and_host(folder, classes=[differing(folder, "CharacterSetting", "rawSetting", "renamed")]) as (
        peer,
        host,
    ):
        id = host.tell("persona 灵梦 Lazy")
        wait_for(
            "her persona", lambda: peer.call(id, "check_work") and "Lazy" in peer.maids[id]["values"].values()
        )
        assert len(logged(host, "Reading the personas of models")) == 1


def test_the_forge_jar_checks_the_names_that_forge_gives(folder):
    classes = differing(folder, "DamageSource", "getMsgId", "m_1_", "forge")
    with mod_host(folder, loader="forge", classes=[classes]) as host:
        wait_for("the list", lambda: logged(host, "DamageSource m_19385_ ()Ljava/lang/String;"))
        assert logged(host, "maidlink is switched off") and len(dump(host)["maids"]) == 5


@on_both_loaders
def test_the_stand_in_refuses_the_other_loaders_jar(folder, loader):
    [other] = [jars[0] for name, jars in JARS.items() if name != loader]
    (folder / "mods").mkdir()
    shutil.copy(other, folder / "mods")
    done = subprocess.run(
        [java_tool("java"), "-cp", JARS[loader][1], "maidlink.host.Host"],
        cwd=folder,
        input="",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "not a mod for this loader" in done.stdout


@on_both_loaders
def test_each_tick_counts_once(linked):
    peer, host = linked
    host.tell("pause")
    beats = len(peer.all("heartbeat"))
    wait_for("two heartbeats", lambda: len(peer.all("heartbeat")) > beats + 1)
    assert peer.all("heartbeat")[-1]["tick"] == dump(host)["tick"] > 0


def test_if_the_game_would_ask_more_of_the_mark_no_maid_is_marked(folder):
    classes = differing(
        folder, "TaskDataKey", "ResourceLocation getKey();", "ResourceLocation getKey(); int size();"
    )
    with mod_host(folder, classes=[classes]) as host:
        assert logged(host, "TaskDataKey.size() on our mark")
        assert host.tell(f"film {host.tell('kill 灵梦')}") == "0"


def test_without_the_private_map_of_items_it_reads_the_public_lines(folder):
    classes = differing(folder, "GameContextRegister", "CONTEXTS", "RENAMED")
    with peer_and_host(folder, classes=[classes]) as (peer, host):
        host.tell("still")
        labels = {item["key"]: item["label"] for each in peer.catalog["categories"] for item in each["items"]}
        assert labels["healthy"] == "Self health"
        id = host.tell("hurt 灵梦 9")
        # This label has a colon of its own, so the line is split elsewhere, and still reads the same.
        expected = dump(host)["maids"][id]["values"] | {"teahouse_cups": "cups ready: 0"}
        wait_for("her values", lambda: games_own(peer.maids[id]["values"]) == expected)
        assert labels["teahouse_cups"] == "Tea"


@on_both_loaders
def test_one_server_after_another_leaves_no_thread_behind(linked):
    peer, host = linked
    for count, line in enumerate(["restart 0", "crash 0", "restart 0"], start=1):
        host.tell("chat 灵梦 hello")
        host.tell(line)
        assert not re.search("maidlink|HttpClient", host.hear("with the threads"))
        wait_for("the next hello", lambda count=count: len(peer.all("hello")) > count)
    assert len({hello["run"] for hello in peer.all("hello")}) == 4
    assert [event["n"] for event in peer.all("event")] == [1, 1, 1]


@on_both_loaders
def test_a_paused_game_is_read_and_commanded(linked):
    peer, host = linked
    host.tell("pause")
    peer.connection.close()
    snapshots = len(peer.all("snapshot"))
    wait_for(
        "another snapshot", lambda: len(peer.all("hello")) == 2 and len(peer.all("snapshot")) > snapshots
    )
    assert peer.call(peer.id_of("灵梦"), "switch_sit", sit=True)[0] == "OK"
    wait_for("a heartbeat", lambda: peer.frames[-1]["type"] == "heartbeat")
    assert peer.frames[-1]["tick"] == peer.all("snapshot")[-1]["tick"]
