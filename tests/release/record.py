"""`python -m tests.release.record RELEASE MAIDLINK` records what the clients of a release see of it.

MAIDLINK is the command in a separate checkout of that release. Never record from a later version.
"""

import json
import sys

from tests.release import clients
from tests.release.v0_2 import clients as clients_0_2

RELEASES = {"0.1.0": clients, "0.2.0": clients_0_2}

if __name__ == "__main__":
    _, release, *command = sys.argv
    rows = [
        json.dumps([surface, name, answer], ensure_ascii=False)
        for surface in RELEASES[release].CLIENTS
        for name, answer in RELEASES[release].answers(command, surface).items()
    ]
    (clients.HERE / f"answers-{release}.json").write_text("[\n" + ",\n".join(rows) + "\n]\n", "utf-8")
