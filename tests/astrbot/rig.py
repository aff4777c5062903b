"""`scripts/test-astrbot` runs these. They are in maidlink's Python, and AstrBot is a process in its own."""

import json
import os
import re
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.astrbot.peers import SETTINGS, AstrBot
from tests.nekro import processes
from tests.nekro.processes import MAIDLINK, PLAYERS, ROOT, THREE_MAIDS, Game, free_port, maidlink, wait_for
from tests.setup.games import forge_tlm, make_game

CROWD = [(f"女仆{letter}", f"Player{letter}") for letter in "ABCDEFGHIJKL"]
# Runs `maidlink` with its waits between alerts, and before a post's next try, cut from half a minute.
HURRIED = """
import runpy, bridge.chat.outbox as outbox
vars(outbox).update(GATHER_FOR=0.1, ONE_ALERT_IN=0.3, RETRY_AFTER=(0.3, 0.5))
runpy.run_module("bridge", run_name="__main__")
"""


class Daemon(processes.Daemon):
    """As `maidlink setup` leaves it, but on free ports. Its game is our jar, or the simulator."""

    def __init__(self, folder, bot, on_jar, maids):
        self.config, self.log, self.process = folder / "maidlink.toml", folder / "daemon.log", None
        self.command = [MAIDLINK] if on_jar else [sys.executable, "-c", HURRIED]
        self.port, self.count = free_port(), 5 if on_jar else len(maids)
        start = f'state_dir = "."\n[debug]\nsocket = "s"\n[http]\naddress = "{self.port}"\n'
        start += "[commands]\ntimeout = 20\n"
        if on_jar:
            self.config.write_text(f'{start}[listen]\naddress = "{free_port()}"\n')
            server = make_game(folder / "server", forge_tlm() if on_jar == "forge" else None)
            maidlink("setup", server, "--astrbot", bot.root, "--config", self.config, "--language", "zh_cn")
            java = Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
            host = ROOT / f"mod/target/stand-in-host{'-forge' * (on_jar == 'forge')}.jar"
            self.game = Game([java, "-cp", host, "maidlink.host.Host"], server)
        else:
            script = [Path(MAIDLINK).with_name("python"), ROOT / "tests/nekro/quiet_game.py"]
            self.game = Game([*script, "native", json.dumps(maids)], folder)
            url = wait_for(lambda: self.game.said("listening on "))[0].split()[-1]
            self.config.write_text(f'{start}[servers.demo]\nurl = "{url}"\n{PLAYERS}')
            maidlink("setup", "--astrbot", bot.root, "--config", self.config, "--language", "zh_cn")
        settings = json.loads((bot.root / SETTINGS).read_text())
        self.url, self.token = settings["url"], settings["token"]
        self.settings = {"URL": self.url, "TOKEN": self.token}

    def wait_for_its_bot(self):
        wait_for(lambda: any(each["followed"] for each in self.get("status")["bots"]))

    def pair(self, chat, player, user=None, typed="/maid pair {}"):
        """The three steps. Gives the chat's post at their end."""
        code = re.search(r"/maidlink pair (\d{6})", chat.send(typed.format(player), user))[1]
        before = len(chat.posts)
        seen = len(self.game.lines)
        self.game.tell(f"pair {player} {code}")
        offer = (f"pairing {player}: offer", f"notice {player}: ")  # The simulator's words, and the jar's.
        wait_for(lambda: any(line.startswith(offer) for line in self.game.lines[seen:]))
        self.game.tell(f"confirm {player}")
        return wait_for(lambda: chat.posts[before:])[0]

    def hear(self, line):
        """Type a line into the game, and give what a player then sees: her bubble, or a notice."""
        seen = len(self.shown())
        self.game.tell(line)
        return wait_for(lambda: self.shown()[seen:])[0]

    def die_and_revive(self, maid):
        self.game.tell(f"kill {maid}")
        wait_for(lambda: not self.roster()[maid]["present"])
        self.game.tell(f"revive {maid}")
        wait_for(lambda: self.roster()[maid]["present"])

    def shown(self):
        return self.game.said(("bubble ", "notice "))


@contextmanager
def running(*, on_jar, maids=THREE_MAIDS, prepare=lambda bot, daemon: None):
    """`on_jar` is a loader, or None. At the end it checks that AstrBot has dialled only our own servers."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        bot = AstrBot(folder / "AstrBot")
        daemon = Daemon(folder, bot, on_jar, maids)
        stack.callback(daemon.game.stop)
        stack.callback(daemon.stop)
        stack.callback(
            lambda: print("\n".join(each for each in bot.log.splitlines() if "[INFO]" not in each)[-5000:])
        )
        stack.callback(bot.stop)
        prepare(bot, daemon)
        daemon.start()
        bot.start()
        daemon.wait_until_read()
        daemon.wait_for_its_bot()
        yield bot, daemon
        bot.stop()
        allowed = {("127.0.0.1", port) for port in (daemon.port, bot.model.port, None)}  # A lookup has none.
        assert {("127.0.0.1", daemon.port)} <= bot.dialled() <= allowed, bot.dialled() - allowed
        assert daemon.token not in bot.log
