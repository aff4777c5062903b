"""What `maidlink init --mod` does."""

from pathlib import Path
from urllib.parse import urlsplit

from bridge.app.cli.output import print_text
from bridge.app.setup.jars import MINECRAFT, jar_of
from bridge.base.config.address import Address, is_loopback
from bridge.base.config.load import load
from bridge.base.config.mod import MOD_CONFIG, admit_mod, write_mod_config
from bridge.base.system.wording import HOW_TO_RESTART


def set_up_mod(file: Path, folder: Path, name: str, address: Address | None, token: str | None) -> None:
    existed, is_server = file.exists(), (folder / "mods").is_dir()
    url, token = admit_mod(file, name, address, token)
    written = write_mod_config(folder, url, token)
    jar = " or ".join(str(jar_of(loader)) for loader in MINECRAFT)
    print_text(f"{'Updated' if existed else 'Wrote'} {file}\nWrote {written}\nThe mod will dial {url}\n")
    if is_server:
        print_text(f"Copy {jar} into {folder / 'mods'}, and start the game.")
    else:
        print_text(
            f"{folder} has no mods folder. If the game is on a rented host, upload these two files:\n"
            f"  {jar}\n    into mods/\n  {written}\n    into {MOD_CONFIG.parent}/"
        )
    listen, dials_loopback = load(file).listen, is_loopback(urlsplit(url).hostname or "")
    assert listen
    if dials_loopback and not is_server:
        print_text("A game on another machine cannot reach that URL: see --address, and docs/install.md.")
    elif not dials_loopback and is_loopback(listen.address.host):
        print_text(
            f"The daemon listens on loopback only. In {file}, "
            f'set listen.address = "0.0.0.0:{listen.address.port}".'
        )
    if existed:
        print_text(f"If the daemon is running, restart it ({HOW_TO_RESTART}).")
