"""Stands in for a user's `systemctl` and `loginctl`. It runs the unit's own command lines.

As the real ones do, it gives the daemon none of the caller's environment, waits for READY=1, reads a unit
only when told to, and tells little of a failure. Files in ~/systemd-mood make it worse:
`no-bus`, `no-polkit`.
"""

import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def put_on_the_path(home):
    """Gives the environment of a user who has these two, and no others."""
    for folder in ("bin", "run", "systemd-mood"):
        (home / folder).mkdir(mode=0o700)
    for name in ("systemctl", "loginctl"):
        (home / "bin" / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{__file__}" {name} "$@"\n')
        (home / "bin" / name).chmod(0o755)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "DBUS_"))}
    return kept | {"HOME": str(home), "XDG_RUNTIME_DIR": str(home / "run"), "PATH": str(home / "bin")}


def main_pid(home):
    with suppress(OSError):
        pid = (home / "systemd-mood/pid").read_text()
        return int(pid) if Path(f"/proc/{pid}/cmdline").read_bytes() else None


def words_of(key):
    line = re.search(f"^{key}=(.*)", (STATE / "loaded").read_text(), re.MULTILINE)[1]
    if "%" in line.replace("%%", ""):
        sys.exit("Unit maidlink.service has a bad unit file setting.")
    line = line.replace("%%", "%")
    return shlex.split(line if key == "Environment" else line.replace("$$", "$"))


def options():
    env = {name: os.environ[name] for name in ("HOME", "XDG_RUNTIME_DIR")}
    env |= dict(each.split("=", 1) for each in words_of("Environment"))
    quiet = dict.fromkeys(("stdin", "stdout"), subprocess.DEVNULL)
    return {"env": env, "cwd": HOME, "stderr": (STATE / "journal").open("a"), **quiet}


def stop():
    if pid := main_pid(HOME):
        os.kill(pid, signal.SIGTERM)
        while main_pid(HOME):
            time.sleep(0.02)


def start():
    (STATE / "notify").unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify:
        notify.bind(str(STATE / "notify"))
        notify.settimeout(0.1)
        given = options()
        given["env"]["NOTIFY_SOCKET"] = str(STATE / "notify")
        daemon = subprocess.Popen(words_of("ExecStart"), start_new_session=True, **given)
        (STATE / "pid").write_text(str(daemon.pid))
        while True:
            try:
                if (heard := notify.recv(4096).decode()) == "READY=1":
                    return
                (STATE / "status").write_text(heard.removeprefix("STATUS="))
            except TimeoutError:
                if daemon.poll() is not None:
                    sys.exit(
                        "Job for maidlink.service failed because the control process exited with error code."
                    )


def systemctl(verb, *flags):
    if "--user" not in flags or (STATE / "no-bus").exists():
        sys.exit("Failed to connect to bus: No medium found")
    if verb == "enable":
        (STATE / "loaded").write_text((HOME / ".config/systemd/user/maidlink.service").read_text())
        (STATE / "enabled").touch()
    elif verb == "reset-failed" or (verb != "show-environment" and not (STATE / "loaded").exists()):
        sys.exit("Unit maidlink.service not loaded.")
    if verb == "disable":
        (STATE / "enabled").unlink()
    if verb in ("stop", "restart") or "--now" in flags:
        stop()
    if verb == "restart":
        start()
    if verb == "reload":
        sys.exit(subprocess.run(words_of("ExecReload"), **options()).returncode)
    if verb == "show":
        print((STATE / "status").read_text())


def loginctl(verb, *flags):
    if verb == "show-user":
        print("yes" if (STATE / "linger").exists() else "no")
    elif (STATE / "no-polkit").exists():
        sys.exit("Could not enable linger: Access denied")
    else:
        (STATE / "linger").touch()


if __name__ == "__main__":
    HOME = Path.home()
    STATE, program, words = HOME / "systemd-mood", sys.argv[1], sys.argv[2:]
    globals()[program](next(each for each in words if not each.startswith("-")), *words)
