"""Lets a binding to a maid lapse for good when she gets another owner.

`Chats` also asks `Binding.under` each time, since the new owner's line can come before the news of him.
"""

import logging

from attrs import evolve

from bridge.access.bindings import Bindings
from bridge.base.events import Arrived, Events, Revived
from bridge.base.text import inline
from bridge.maids.caller import SOCKET
from bridge.maids.directory import Directory

log = logging.getLogger(__name__)


class Owners:
    def __init__(self, bindings: Bindings, directory: Directory, events: Events) -> None:
        self._bindings, self._directory = bindings, directory
        events.listen(Arrived, self._review)
        events.listen(Revived, self._review)

    def fill_in(self) -> None:
        """A binding from an older store takes the owner that her record has, before any game is heard."""
        for binding in [each for each in self._bindings.with_prefix("") if each.her_owner is None]:
            if her := self._directory.find(SOCKET, *binding.target, newest=True):
                self._bindings.amend(evolve(binding, her_owner=her.owner))

    def _review(self, her: Arrived | Revived) -> None:
        for id in self._directory.family(her.server, her.maid):
            for binding in list(self._bindings.to_target((her.server, id))):
                if (now := binding.under(her.owner)) is not binding:
                    self._bindings.amend(now)
                    if now.lapsed:
                        log.info(
                            "%s: %s has another owner, so the binding of the chat %s has lapsed",
                            *(her.server, inline(her.name, 60), inline(binding.chat, 100)),
                        )
