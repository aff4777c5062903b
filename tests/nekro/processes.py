"""A game and the daemon, as processes. Nekro's environment cannot import them."""

import json
import os
import random
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import yaml

MAIDLINK = os.environ["MAIDLINK"]
ROOT = Path(__file__).parents[2]
REIMU, SAKUYA, CIRNO = "博丽灵梦", "十六夜咲夜", "琪露诺"
THREE_MAIDS = [(REIMU, "Steve"), (SAKUYA, "Steve"), (CIRNO, "Alex")]
PLAYERS = """
[players]
Steve = "00000000-0000-4000-8000-000000000001"
Alex = "00000000-0000-4000-8000-000000000002"
"""
PATIENCE = 60


def free_port():
    """One below those that the system gives to connections, so that none takes it before it is used."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return value


def maidlink(*words):
    return subprocess.check_output([MAIDLINK, *words], text=True)


def set_up_nekro(data, config, port):
    """Gives the settings that `setup` wrote for the plugin."""
    where = ("--config", config, "--address", f"127.0.0.1:{port}")
    maidlink("setup", "--nekro", data, *where, "--language", "zh_cn")
    return yaml.safe_load((data / "plugin_data/maidlink.maidlink/config.yaml").read_text())


class Game:
    def __init__(self, command, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process, self.lines = subprocess.Popen(command, cwd=folder, **pipes), []
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in self.process.stdout:
            self.lines.append(line.rstrip("\n"))

    def said(self, start):
        return [line for line in self.lines if line.startswith(start)]

    def tell(self, line, answer=None):
        """Type a line into its console, and wait for one that starts with `answer`, or with the same word."""
        verb = answer or line.split()[0] + " "
        before = len(self.said(verb))
        print(line, file=self.process.stdin, flush=True)
        wait_for(lambda: len(self.said(verb)) > before)

    def stop(self):
        self.process.kill()
        self.process.wait()


class Daemon:
    """With its game: `native` and `maidbridge` are the simulator, and `mod` is our jar on its host."""

    command = (MAIDLINK,)

    def __init__(self, folder, dialect, maids, more_config):
        self.folder, self.dialect, self.count = folder, dialect, len(maids)
        self.config, self.log = folder / "maidlink.toml", folder / "daemon.log"
        start = f'state_dir = "."\n[debug]\nsocket = "s"\n{more_config}\n'
        if dialect == "mod":
            (mods := folder / "server/mods").mkdir(parents=True)
            shutil.copy(next((ROOT / "mod/target").glob("maidlink-neoforge-*.jar")), mods)
            self.config.write_text(start + "[commands]\ntimeout = 20\n")
            where = ("--config", self.config, "--address", f"127.0.0.1:{free_port()}")
            maidlink("setup", mods.parent, *where, "--language", "zh_cn")
            java = Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
            host = [java, f"-Dmaids={len(maids)}", "-cp", ROOT / "mod/target/stand-in-host.jar"]
            self.game = Game([*host, "maidlink.host.Host"], mods.parent)
        else:
            script = [Path(MAIDLINK).with_name("python"), Path(__file__).with_name("quiet_game.py")]
            self.game = Game([*script, dialect, json.dumps(maids)], folder)
            url = wait_for(lambda: self.game.said("listening on "))[0].split()[-1]
            self.config.write_text(
                f'{start}[commands]\ntimeout = 20\n[servers.demo]\nurl = "{url}"\n{PLAYERS}'
            )
        (folder / "bot/configs").mkdir(parents=True)
        (folder / "bot/configs/nekro-agent.yaml").touch()
        self.settings, self.process = set_up_nekro(folder / "bot", self.config, free_port()), None

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen([*self.command, "run", "--config", self.config], stderr=log)

        def is_live():
            try:
                return all(each["state"] == "live" for each in self.get("status")["servers"].values())
            except OSError:
                assert self.process.poll() is None, self.log.read_text()

        wait_for(is_live)

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def get(self, route, **query):
        request = Request(f"{self.settings['URL']}/v1/{route}?{urlencode(query)}")
        request.add_header("Authorization", f"Bearer {self.settings['TOKEN']}")
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            return json.load(response)

    def roster(self):
        return {her["name"]: her for her in self.get("roster")["maids"]}

    def wait_until_read(self):
        """MaidBridge is polled, so its maids' values come after their names."""
        wait_for(
            lambda: sum("task" in her and her["fresh"] for her in self.get("roster")["maids"]) == self.count
        )

    def speak(self, maid, text):
        """Her owner says this to her in the game."""
        if self.dialect == "mod":
            self.game.tell(f"site {maid} maidlink")
        self.game.tell(f"chat {maid} {text}")

    def tasks(self):
        return {name: her["task"].split(":")[1] for name, her in self.roster().items()}
