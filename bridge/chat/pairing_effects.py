"""What a pairing makes in a chat: a binding, the voice and alerts. Unpairing undoes that, and no more."""

import logging
from collections.abc import Mapping

from attrs import evolve, frozen

from bridge.access.bindings import MAX_IN_CHAT, OWNER, Binding, Bindings
from bridge.access.chats import Chats
from bridge.access.pairings import Pairing, Pairings
from bridge.base.errors import MaidlinkError
from bridge.base.words import Phrase, plain
from bridge.chat.bots import Bots
from bridge.chat.chat_settings import ChatSettings
from bridge.chat.old_worlds import OldWorlds
from bridge.chat.outbox import Outbox
from bridge.journal.journal import Journal
from bridge.maids.caller import SOCKET, Caller
from bridge.maids.directory import Directory

log = logging.getLogger(__name__)

_PAIRED = ("配对成功：{} 是玩家 {}。", "Paired: {} is the player {}.")
_BOUND = (
    "本聊天可以看到他的女仆，只有他能下指令；坐标默认不公开。",
    "This chat sees his maids, and he can command them. Their places are not shared.",
)
_NOT_BOUND = (
    "要让本聊天看到他的女仆，需要管理员发送 /maid.bind owner {}。",
    "For this chat to see his maids, an admin must send /maid.bind owner {}.",
)
_VOICE = (
    "想在游戏里和我对话，请在她的聊天界面点 ✦，选择站点 maidlink。",
    "To talk to me in the game, pick the site maidlink under ✦ in her chat screen.",
)
_VOICE_ELSEWHERE = ("游戏内对话仍由另一个聊天负责。", "Another chat goes on answering for them in the game.")
_ALERTS = ("她们受重伤或死亡时，这里会收到提醒。", "This chat is told when one is badly hurt or dies.")
_UNPAIRED = ("玩家 {1} 已在游戏里解除了与 {0} 的配对。", "The player {1} has unpaired {0} from the game.")


@frozen
class PairingEffects:
    _pairings: Pairings
    _bindings: Bindings
    _directory: Directory
    _chats: Chats
    _journal: Journal
    _bots: Bots
    _settings: ChatSettings
    _outbox: Outbox
    _old_worlds: OldWorlds

    async def pair(self, pairing: Pairing, server: str) -> None:
        """The pairing is written first and removed last, so that unpairing can clean up after a crash."""
        own = [
            each
            for each in self._pairings.of_account(pairing.prefix, pairing.account)
            if each.world == pairing.world
        ]
        await self.unpair([each for each in own if each.player != pairing.player])
        chat, is_wanted = pairing.chat, self._bots.settings(pairing.prefix).bind_on_pair
        async with self._bindings.changing:
            old = self._binding(pairing)
            binding = self._extended(old, pairing) if is_wanted else old
            is_widened = old is not None and binding != old and old.paired != pairing.account
            was_widened = any(
                each.widened for each in own if (each.key, each.player) == (pairing.key, pairing.player)
            )
            await self._pairings.change(added=[evolve(pairing, widened=is_widened or was_widened)])
            if is_wanted and binding and binding.holds_in(pairing.world):
                try:
                    await self._bind(binding, pairing, server)
                except MaidlinkError as error:  # He is paired all the same, and the notice says what he got.
                    log.warning("%s: a pairing could not set its chat up: %s", server, error)
        words = self._bots.words(pairing.prefix)
        lines = [words.say(_PAIRED, pairing.nickname or pairing.account, pairing.player_name)]
        lines += [words.say(each, pairing.player_name) for each in self._state_of(pairing, server)]
        self._outbox.post(chat, "\n".join(lines))

    def _binding(self, pairing: Pairing) -> Binding | None:
        return self._bindings.of_chat(pairing.chat).get(("", pairing.player))

    def _extended(self, old: Binding | None, pairing: Pairing) -> Binding | None:
        """A binding that holds in his world too. An admin gave control for the worlds of his time only."""
        worlds = frozenset([pairing.world])
        if old is None and len(self._bindings.of_chat(pairing.chat)) < MAX_IN_CHAT:
            return Binding(
                pairing.chat, OWNER, "", pairing.player, "read", worlds=worlds, paired=pairing.account
            )
        if old is None or old.worlds is None or old.access == "control":
            return old
        return evolve(old, worlds=old.worlds | worlds)

    async def _bind(self, binding: Binding, pairing: Pairing, server: str) -> None:
        chat, setting = pairing.chat, self._settings.of(pairing.chat)
        if not (binding.voice or setting.voice_off or self._has_rival(binding)):
            binding = evolve(binding, voice=self._bindings.newest_voice + 1, voice_paired=pairing.account)
        his = self._directory.current(SOCKET, server, pairing.player)
        await self._journal.save_maids(server, [her.id for her in his])  # For the chat, after a crash.
        await self._bindings.put(binding)
        if setting.alerts == "unset":
            self._settings.change(chat, alerts="text", alerts_by_pairing=True)

    def _has_rival(self, binding: Binding) -> bool:
        """Whether another chat has the voice of his maids, in any of the binding's worlds."""
        return any(
            each.voice and (each.worlds is None or any(map(binding.holds_in, each.worlds)))
            for each in self._bindings.to_target(binding.target)
            if each.chat != binding.chat
        )

    def _state_of(self, pairing: Pairing, server: str) -> list[Phrase]:
        setting, binding = self._settings.of(pairing.chat), self._binding(pairing)
        if not (binding and binding.holds_in(pairing.world)):
            return [] if setting.private_of else [_NOT_BOUND]
        phrases = [] if setting.private_of or binding.share or binding.access == "control" else [_BOUND]
        if voice := self._chats.voice_of(server, "", pairing.player):
            phrases.append(_VOICE if voice == pairing.chat else _VOICE_ELSEWHERE)
        return [*phrases, _ALERTS] if {"hurt", "died"} <= set(setting.alerted) else phrases

    async def unpair(self, gone: list[Pairing]) -> None:
        if not gone:
            return
        async with self._bindings.changing:
            kept = [each for each in self._pairings if each not in gone]
            for pairing in gone:
                for binding in self.bindings_about(pairing):
                    if (left := _without(pairing, binding, kept)) is None:
                        await self._bindings.remove([binding])
                    elif left != binding:
                        await self._bindings.put(left)
            for chat in {each.chat for each in gone} - {each.chat for each in kept}:
                if self._settings.of(chat).alerts_by_pairing:
                    self._settings.change(chat, alerts="unset")
            await self._pairings.change(removed=gone)

    def bindings_about(self, pairing: Pairing) -> list[Binding]:
        """Those of its client's chats to the player, or to a maid of his."""
        return [
            each
            for each in self._bindings.with_prefix(pairing.prefix)
            if pairing.player == (each.her_owner if each.server else each.uuid)
            and self._pairings.prefix_of(each.chat) == pairing.prefix
        ]

    def tell_unpaired(self, gone: list[Pairing]) -> None:
        for chat, each in {each.chat: each for each in gone if each.chat}.items():
            words = self._bots.words(each.prefix)
            self._outbox.post(chat, words.say(_UNPAIRED, each.nickname or each.account, each.player_name))

    async def adopt(
        self, caller: Caller, account: str, player: str, name: str, made: Mapping[str, str]
    ) -> None:
        """Take over a pairing that a plugin of 0.3.0 kept, with the `binding` or `voice` of each chat."""
        prefix, player = caller.chat_prefix, player.lower()
        async with self._bindings.changing:
            if self._pairings.of_account(prefix, account):
                return
            worlds = self._old_worlds.of(caller, player)
            self._old_worlds.note_pairing(prefix, account, player, [prefix + chat for chat in made])
            for chat, what in made.items():
                binding = self._bindings.of_chat(prefix + chat).get(("", player))
                if binding and what == "voice":
                    await self._bindings.put(evolve(binding, voice_paired=account))
                elif binding and binding.access == "read":  # Otherwise somebody has made it his own since.
                    await self._bindings.put(evolve(binding, worlds=worlds, paired=account))
            chats = [prefix + chat for chat in made] or [""]
            await self._pairings.change(
                Pairing(prefix, account, world, chat, player, plain(name))
                for world in worlds
                for chat in chats
            )


def _without(pairing: Pairing, binding: Binding, kept: list[Pairing]) -> Binding | None:
    """What is left of a binding once a pairing is gone, and only those that are `kept` remain."""
    his = [each for each in kept if (each.prefix, each.player) == (pairing.prefix, pairing.player)]
    worlds = {each.world for each in his if each.account == pairing.account}
    is_its_own = binding.paired == pairing.account
    if binding.worlds and (is_its_own or (pairing.widened and binding.chat == pairing.chat)):
        binding = evolve(binding, worlds=binding.worlds - {pairing.world})
    if binding.worlds == frozenset() or (is_its_own and not worlds):
        return None
    if binding.voice_paired == pairing.account and not worlds:
        binding = evolve(binding, voice=0, voice_paired="")
    # Only his account could share his places, and with none he could not stop it.
    return binding if his else evolve(binding, share=False)
