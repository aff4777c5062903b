"""What the jar calls a maid, on a server that knows her model only by a translation key."""

import json
import zipfile

from bridge.sim.demo.processes import wait_for
from tests.mod.support import dump, logged, on_both_loaders, peer_and_host

REIMU = {"博麗靈夢", "博麗 霊夢", "Reimu Hakurei"}


def spawned(peer, host, model):
    id = host.tell(f"spawn {model}")
    return wait_for(model, lambda: peer.maids.get(id))


@on_both_loaders
def test_a_maid_without_a_name_tag_has_the_name_of_her_model_from_the_first_snapshot(linked):
    peer, host = linked
    assert not any(maid["tagged"] for maid in dump(host)["maids"].values())
    first = list(peer.all("snapshot")[0]["maids"].values())
    assert sorted(maid["name"] for maid in first) == sorted(
        ["博丽灵梦", "十六夜咲夜", "琪露诺", "雾雨魔理沙", "魂魄妖梦"]
    )
    assert set(peer.maids[peer.id_of("灵梦")]["aliases"]) - {"博丽灵梦"} == REIMU


def test_a_name_tag_is_her_only_name_even_if_it_looks_like_a_key(linked):
    peer, host = linked
    for old, tag in [("灵梦", "小红"), ("咲夜", "model.touhou_little_maid.cirno.name")]:
        id = host.tell(f"rename {old} {tag}")
        wait_for("her new name", lambda id=id, tag=tag: peer.maids[id]["name"] == tag)
        assert "aliases" not in peer.maids[id]


def test_the_setting_chooses_the_language_also_in_single_player(folder):
    with peer_and_host(folder, singleplayer=True, client="ja_jp") as (peer, host):
        id = peer.id_of("博丽灵梦")
        assert dump(host)["maids"][id]["name"] == "博麗 霊夢"
        with (folder / "config/maidlink.properties").open("a") as config:
            config.write("\nlanguage = en_us\n")
        peer.connection.close()
        wait_for("her English name", lambda: peer.maids[id]["name"] == "Reimu Hakurei")
        assert "博丽灵梦" in peer.maids[id]["aliases"]


def test_a_users_pack_names_its_models_and_no_key_is_left(folder):
    models = [
        {"model_id": "mine:fox"},
        {"model_id": "mine:cat", "name": "小猫"},
        {"model_id": "mine:owl", "name": "{birds.wise}"},
        {"model_id": "mine:grey_wolf"},
    ]
    (packs := folder / "tlm_custom_pack").mkdir()
    (packs / "broken.zip").write_text("not a zip")
    with zipfile.ZipFile(packs / "mine.zip", "w") as pack:
        pack.writestr("assets/mine/maid_model.json", json.dumps({"pack_name": "Mine", "model_list": models}))
        pack.writestr(
            "assets/mine/lang/zh_cn.json", json.dumps({"model.mine.fox.name": "狐狸", "birds.wise": "猫头鹰"})
        )
    with peer_and_host(folder) as (peer, host):
        ids = [model["model_id"] for model in models] + ["removed:old_friend"]
        names = [spawned(peer, host, id)["name"] for id in ids]
        assert names == ["狐狸", "小猫", "猫头鹰", "Grey Wolf", "Old Friend"]
        host.tell("foe 猫头鹰")
        host.tell("fall 灵梦")
        assert peer.events(1)[0]["data"]["cause"] == "was doomed to fall by 猫头鹰"


@on_both_loaders
def test_a_maid_is_named_as_an_attacker_in_a_death_message_and_in_a_notice(linked):
    peer, host = linked
    for line in ("foe 咲夜", "hurt 灵梦 3", "kill 灵梦", "fall 琪露诺"):
        host.tell(line)
    events = peer.events(3)
    assert [(each["name"], each["data"].get("by"), each["data"].get("cause")) for each in events] == [
        ("博丽灵梦", "十六夜咲夜", None),
        ("博丽灵梦", "十六夜咲夜", "was slain by 十六夜咲夜"),
        ("琪露诺", None, "was doomed to fall by 十六夜咲夜"),
    ]
    assert set(events[1]["aliases"]) >= REIMU

    peer.refusing = True
    peer.connection.close()
    host.tell("chat 魔理沙 hello")
    assert "雾雨魔理沙" in host.hear("notice Steve") and not logged(host, "model.touhou")
