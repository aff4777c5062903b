"""A line in the log for each command."""

import logging

from bridge.base.events import CommandEnded
from bridge.maids.asker import describe_asker

log = logging.getLogger(__name__)


def log_command(ended: CommandEnded) -> None:
    asker = describe_asker(ended.who, ended.chat, ended.player)
    asked = f"{asker} asked {ended.name:.60} ({ended.maid:.8}) to {ended.tool} {ended.args}"
    log.info("%s: %s: %s in %.0f ms", ended.server, asked, ended.code, ended.seconds * 1000)
