"""Files that hold a secret, or that are made for another user."""

import os
import secrets
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def write_secret(file: Path, data: bytes, *, for_owner_of: Path | None = None) -> None:
    """Replace `file` in one step with one that only this user can read, and make its folder if need be.

    With `for_owner_of`, it is for the user who owns that folder: root sets up a game that runs as somebody
    else. Raises `OSError`, and then `file` is as it was.
    """
    new = file.with_name(f".{secrets.token_hex(8)}.tmp")
    create_secret(new, data, for_owner_of=for_owner_of)
    try:
        os.replace(new, file)
    except OSError:
        new.unlink()
        raise


def create_secret(file: Path, data: bytes, *, for_owner_of: Path | None = None) -> None:
    """As `write_secret`, but it raises `FileExistsError` rather than replace anything."""
    descriptor = _create(file, for_owner_of)
    try:
        with open(descriptor, "wb") as opened:
            opened.write(data)
    except OSError:
        file.unlink()
        raise


def give_to_owner_of(folder: Path, files: Iterable[Path]) -> None:
    """What root has made in somebody's folder becomes his, with the folders on the way to it."""
    if sys.platform != "win32" and os.geteuid() == 0:
        owner, top = folder.stat(), folder.resolve()
        for path in {each for file in files for each in (file, *file.parents)}:
            # A link of his must not get him a file that lies elsewhere.
            found = path.lstat()
            is_linked = path.is_symlink() or (path.is_file() and found.st_nlink > 1)
            if found.st_uid == 0 and top in path.resolve().parents and not is_linked:
                with suppress(PermissionError):  # Some drives have no owners.
                    os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


if sys.platform == "win32":

    def _create(file: Path, for_owner_of: Path | None) -> int:
        from bridge.base.system.windows import create_private

        file.parent.mkdir(parents=True, exist_ok=True)
        return create_private(file, for_owner_of)

else:

    def _create(file: Path, for_owner_of: Path | None) -> int:
        made_folder = not file.parent.exists()
        file.parent.mkdir(parents=True, exist_ok=True)
        owner = for_owner_of.stat() if for_owner_of else None
        descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        if owner and owner.st_uid != os.geteuid():
            try:
                os.fchown(descriptor, owner.st_uid, owner.st_gid)
                if made_folder:
                    os.chown(file.parent, owner.st_uid, owner.st_gid, follow_symlinks=False)
            except PermissionError:  # We are not root, so that user can read it only through the group.
                os.fchmod(descriptor, 0o640)
                with suppress(PermissionError):
                    os.fchown(descriptor, -1, owner.st_gid)
        return descriptor
