"""The entry that runs the daemon in the background, from each login on.

On Linux it is the user's systemd unit, and on Windows a value under his Run key. Either names the Python that
runs now, whose path an upgrade keeps. `-P` keeps a folder called `bridge` from being taken for the package.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from bridge.base.errors import Unavailable
from bridge.base.system import paths

START_WITHIN = 90.0  # Seconds, as in systemd.


if sys.platform == "win32":
    import winreg

    _RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
    _LONGEST_COMMAND = 260  # Windows skips a longer one.

    def _command(python: str, verb: str, config: Path) -> list[str]:
        return [
            str(Path(sys.executable).with_name(python)),
            "-P",
            "-m",
            "bridge",
            verb,
            "--config",
            str(config),
        ]

    def has_entry(config: Path) -> bool:
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return str(config) in winreg.QueryValueEx(key, "maidlink")[0]
        return False

    def add_entry(config: Path, socket: Path) -> bool:
        """It runs `start`, which soon ends: the pythonw.exe of some of uv's releases does open a window."""
        if len(line := subprocess.list2cmdline(_command("pythonw.exe", "start", config))) > _LONGEST_COMMAND:
            raise Unavailable(f"Windows starts no command of more than {_LONGEST_COMMAND} characters")
        try:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                winreg.SetValueEx(key, "maidlink", 0, winreg.REG_SZ, line)
        except OSError as error:  # An antivirus may refuse it.
            raise Unavailable(f"{_RUN_KEY}: {error.strerror}") from None
        return True

    def remove_entry() -> None:
        with suppress(FileNotFoundError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            winreg.DeleteValue(key, "maidlink")

    def launch(config: Path, is_up: Callable[[], object]) -> None:
        log, nothing = Path(paths.state_dir(), "maidlink.log"), subprocess.DEVNULL
        log.parent.mkdir(parents=True, exist_ok=True)
        log.touch()
        process = subprocess.Popen(
            [*_command("python.exe", "run", config), "--log", str(log)],
            cwd=config.parent,  # A working folder cannot be deleted.
            stdin=nothing,
            stdout=nothing,
            stderr=nothing,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
        deadline = time.monotonic() + START_WITHIN
        while not is_up():
            if process.poll() is not None or time.monotonic() > deadline:
                last = log.read_text("utf-8", "replace").rstrip().rpartition("\n")[2]
                raise Unavailable(f"{last} ({log})")
            time.sleep(0.1)

    def halt(config: Path) -> None:
        """Nothing watches over the daemon, so asking it to stop is all."""

else:

    def _unit() -> Path:
        return platformdirs.user_config_path("systemd") / "user" / "maidlink.service"

    def _quoted(word: object) -> str:
        return json.dumps(str(word), ensure_ascii=False).replace("%", "%%")

    def _argument(word: object) -> str:
        return _quoted(word).replace("$", "$$")

    def _run(*words: str) -> str:
        try:
            done = subprocess.run(
                words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
            )
        except OSError as error:
            raise Unavailable(f"{words[0]}: {error.strerror}") from None
        if done.returncode:
            raise Unavailable(done.stderr.strip().partition("\n")[0])
        return done.stdout.strip()

    def _systemctl(config: Path, *words: str) -> str:
        return _run(
            "systemctl", "--system" if paths.is_the_services(config) else "--user", *words, "maidlink.service"
        )

    def has_entry(config: Path) -> bool:
        if paths.is_the_services(config):
            return os.path.exists("/etc/systemd/system/maidlink.service")
        with suppress(OSError):
            return os.fsencode(_argument(config)) in _unit().read_bytes()
        return False

    def add_entry(config: Path, socket: Path) -> bool:
        """Gives whether the daemon will outlast a logout. Raises `Unavailable` without a user's systemd."""
        if paths.is_the_services(config):
            return True
        _run("systemctl", "--user", "show-environment")  # Nothing is written where nobody would read it.
        state = _quoted(f"XDG_STATE_HOME={platformdirs.user_state_dir()}")
        text = Path(__file__).with_name("user.service").read_text("utf-8")
        text = text.format(
            python=_quoted(sys.executable), config=_argument(config), socket=_argument(socket), state=state
        )
        try:
            _unit().parent.mkdir(parents=True, exist_ok=True)
            _unit().write_bytes(os.fsencode(text))
        except OSError as error:
            raise Unavailable(f"{_unit()}: {error.strerror}") from None
        _systemctl(config, "enable")  # It has systemd read the file, too.
        with suppress(Unavailable):
            if _run("loginctl", "show-user", "--value", "--property=Linger", str(os.getuid())) != "yes":
                _run("loginctl", "--no-ask-password", "enable-linger")
            return True
        return False

    def remove_entry() -> None:
        if _unit().exists():
            with suppress(Unavailable):  # A link that is left behind does no harm.
                _run("systemctl", "--user", "disable", "--now", "maidlink.service")
            _unit().unlink(missing_ok=True)

    def launch(config: Path, is_up: Callable[[], object]) -> None:
        """systemctl itself waits until the daemon is ready."""
        with suppress(Unavailable):  # After some failed starts, systemd refuses more.
            _systemctl(config, "reset-failed")
        try:
            _systemctl(config, "restart")
        except Unavailable as error:
            why = _systemctl(config, "show", "--value", "--property=StatusText") or error
            halt(config)  # Or it would be tried again for ever.
            scope = "" if paths.is_the_services(config) else " --user"
            raise Unavailable(f"{why} (journalctl{scope} -u maidlink)") from None

    def halt(config: Path) -> None:
        """Also a daemon that hangs, or that is between two tries to start."""
        with suppress(Unavailable):
            if has_entry(config):
                _systemctl(config, "stop")
