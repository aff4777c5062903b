"""`scripts/test-astrbot` runs these. They are in maidlink's Python, and AstrBot is a process in its own."""

import json
import os
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.astrbot.peers import SETTINGS, AstrBot
from tests.nekro import processes
from tests.nekro.processes import MAIDLINK, PLAYERS, ROOT, THREE_MAIDS, Game, free_port, maidlink, wait_for
from tests.setup.games import make_game


class Daemon(processes.Daemon):
    """As `maidlink setup` leaves it, but on free ports. Its game is our jar, or the simulator."""

    def __init__(self, folder, bot, on_jar):
        self.config, self.log, self.process = folder / "maidlink.toml", folder / "daemon.log", None
        self.port, self.count = free_port(), 5 if on_jar else len(THREE_MAIDS)
        start = f'state_dir = "."\n[debug]\nsocket = "s"\n[http]\naddress = "{self.port}"\n'
        start += "[commands]\ntimeout = 20\n"
        if on_jar:
            self.config.write_text(f'{start}[listen]\naddress = "{free_port()}"\n')
            server = make_game(folder / "server")
            maidlink("setup", server, "--astrbot", bot.root, "--config", self.config)
            java = Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
            self.game = Game(
                [java, "-cp", ROOT / "mod/target/stand-in-host.jar", "maidlink.host.Host"], server
            )
        else:
            script = [Path(MAIDLINK).with_name("python"), ROOT / "tests/nekro/quiet_game.py"]
            self.game = Game([*script, "native", json.dumps(THREE_MAIDS)], folder)
            url = wait_for(lambda: self.game.said("listening on "))[0].split()[-1]
            self.config.write_text(f'{start}[servers.demo]\nurl = "{url}"\n{PLAYERS}')
            maidlink("setup", "--astrbot", bot.root, "--config", self.config)
        settings = json.loads((bot.root / SETTINGS).read_text())
        self.url, self.token = settings["url"], settings["token"]

    def hear(self, line):
        """Type a line into the game, and give what a player then sees: her bubble, or a notice."""
        seen = len(self.shown())
        self.game.tell(line)
        return wait_for(lambda: self.shown()[seen:])[0]

    def shown(self):
        return self.game.said(("bubble ", "notice "))


@contextmanager
def running(*, on_jar, prepare=lambda bot: None):
    """At the end it checks that AstrBot has tried to reach nothing but the test's own servers."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        bot = AstrBot(folder / "AstrBot")
        daemon = Daemon(folder, bot, on_jar)
        stack.callback(daemon.game.stop)
        stack.callback(daemon.stop)
        stack.callback(
            lambda: print("\n".join(each for each in bot.log.splitlines() if "[INFO]" not in each)[-5000:])
        )
        stack.callback(bot.stop)
        prepare(bot)
        daemon.start()
        bot.start()
        daemon.wait_until_read()
        yield bot, daemon
        bot.stop()
        allowed = {("127.0.0.1", port) for port in (daemon.port, bot.model.port, None)}  # A lookup has none.
        assert {("127.0.0.1", daemon.port)} <= bot.dialled() <= allowed
        assert daemon.token not in bot.log
