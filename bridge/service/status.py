"""A server's state, for people and for programs."""

import math
from typing import Any

from bridge.config.settings import public_url
from bridge.link.link import Link
from bridge.service.caller import Caller
from bridge.service.directory import Directory
from bridge.text import hide_token

COUNTERS = ("connects", "errors", "snapshots", "deltas", "gaps", "resyncs", "commands", "late_results")


def server_status(caller: Caller, link: Link, directory: Directory) -> dict[str, Any]:
    mirror, config = link.mirror, link.config
    age, rate = mirror.clock() - mirror.true_at, mirror.tick_rate()
    status = {
        "state": mirror.state(),
        "seq": mirror.receiver.seq,
        "maids": len(mirror.maids),
        "dialect": config.dialect,
        "age": round(age, 3) if math.isfinite(age) else None,
        "tick_rate": None if rate is None else round(rate, 1),
        "paused": mirror.paused(),
    }
    if caller.owners is not None:  # The rest can count or name other people's maids.
        return status | {
            "maids": sum(not known.departure for known in directory.visible(caller, config.name))
        }
    return status | {
        "departed": len(mirror.departed),
        "url": config.url and public_url(config.url),
        "mod": mirror.receiver.mod and hide_token(mirror.receiver.mod[:200], config.token),
        "last_error": link.last_error,
        "problems": [hide_token(each, config.token) for each in link.session.problems()]
        if link.session
        else [],
        "counters": dict.fromkeys(COUNTERS, 0) | mirror.counters,
    }
