"""The commands of both READMEs and of the Chinese guide, read from the pages and run."""

import os
import re
import shlex
import subprocess

import pytest

from bridge.sim.demo.processes import MAIDLINK, free_port, running, wait_for
from tests.setup.games import forge_tlm, make_game
from tests.test_docs import PAGES, ROOT, fenced

GUIDE = PAGES[ROOT / "docs/quickstart.zh.md"]


def commands(text):
    lines = re.findall(
        r"^ *(?:\$ |uvx --offline )?maidlink (.*)", "".join(fenced(text, "(?:sh|console)")), re.MULTILINE
    )
    return [shlex.split(line.replace("\\", "/")) for line in lines]


class User:
    """He has a home of his own, a game, and both bots."""

    def __init__(self, home):
        self.home, self.game = home, make_game(home / "我的 世界", forge_tlm())
        for mark in ("astrbot/data/cmd_config.json", "nekro/configs/nekro-agent.yaml"):
            (home / mark).parent.mkdir(parents=True)
            (home / mark).write_text("{}")
        (home / "run").mkdir(mode=0o700)
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        self.options = {"cwd": home, "env": env | {"HOME": str(home), "XDG_RUNTIME_DIR": str(home / "run")}}

    def types(self, *words):
        own = {"minecraft": self.game, "astrbot": self.home / "astrbot", "nekro": self.home / "nekro"}
        words = [
            next((str(own[key]) for key in own if key in each.lower() and "/" in each), each)
            for each in words
        ]
        return subprocess.run([*MAIDLINK, *words], input="", capture_output=True, text=True, **self.options)

    def avoids_fixed_ports(self):
        ports = {"8767": str(free_port()), "8766": str(free_port())}
        for file in (self.home / ".config/maidlink/maidlink.toml", self.game / "config/maidlink.properties"):
            text = re.sub(
                r"[\d.]+:(876[67])", lambda found: f"127.0.0.1:{ports[found[1]]}", file.read_text("utf-8")
            )
            file.write_text(text, "utf-8")
        return dict(re.findall(r"^(\w+) = (.*)", text, re.MULTILINE))


@pytest.mark.parametrize(
    "text", [PAGES[ROOT / "README.md"], PAGES[ROOT / "README.zh.md"], GUIDE], ids=["en", "zh", "guide"]
)
def test_a_new_user_reaches_a_live_link(folder, text):
    user, typed = User(folder), commands(text)
    for words in [each for each in typed if each[0] == "setup"]:
        words = [*words, "/minecraft"] if words == ["setup"] else words  # With a terminal it would ask.
        assert (done := user.types(*words)).returncode == 0, done.stderr
    assert ["setup"] in typed and list(user.game.glob("mods/maidlink-forge-*.jar"))
    mod, quiet = user.avoids_fixed_ports(), {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    # The simulator dials with the mod's config, in the jar's place.
    game = [*MAIDLINK, "sim", "--maids", "3", "--dial", mod["url"], "--token", mod["token"]]
    with running([*MAIDLINK, "run"], **user.options, **quiet), running(game, **quiet):
        wait_for("a live link", lambda: re.search("survival +live", user.types("status").stdout))
        for words in [each for each in typed if each[0] not in ("setup", "run")]:
            assert (done := user.types(*words)).returncode == 0, done.stderr
            shown = re.search(rf"^\$ maidlink {' '.join(words)}\n([^$`]*)", text, re.MULTILINE)
            assert not shown or set(shown[1].splitlines()) <= set(done.stdout.splitlines())


def test_the_chinese_pages_lead_to_no_english_one_but_the_index():
    for text in (GUIDE, PAGES[ROOT / "README.zh.md"]):
        assert set(re.findall(r"\]\((?:docs/)?([\w./]+\.md)", text)) <= {
            "README.md",
            "quickstart.zh.md",
            "../README.zh.md",
        }


def test_the_chinese_guide_quotes_what_the_mod_says():
    said = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("mod/core/src/main/**/*.java"))
    said += "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("bridge/**/*.py"))
    quoted = re.findall(r"^\| (?:群里说)?“(.+?)”", GUIDE, re.MULTILINE)
    assert len(quoted) > 5 and all(part in said for each in quoted for part in each.split("…"))
