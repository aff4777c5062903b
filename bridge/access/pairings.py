"""The table of pairings, in memory and in the store. It holds no rule about who may change it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from attrs import astuple, field, frozen

from bridge.base.store.records import Records, Statement
from bridge.base.text import name_key
from bridge.base.words import plain
from bridge.maids.caller import SOCKET, Caller
from bridge.maids.players import Players

MAX_NICKNAME = 40
MAX_CHATS_WITH_NICKNAMES = 2000  # Past that, the chat that has been quiet for longest loses its nicknames.
MAX_NICKNAMES_IN_CHAT = 500


_Key = tuple[str, str, str, str]


@frozen
class Pairing:
    """An account that has paired in several worlds or chats has one of these for each."""

    prefix: str  # The start of its client's stored chat keys.
    account: str  # "platform:id"
    world: str
    chat: str  # As stored. It is "" for one from a bot of 0.3.0 that had made nothing in any chat.
    player: str
    player_name: str
    nickname: str = ""
    widened: bool = field(default=False, converter=bool)  # It added its world to an admin's binding.

    @property
    def key(self) -> _Key:
        return self.prefix, self.account, self.world, self.chat

    @property
    def platform(self) -> str:
        return platform_of(self.account)


def platform_of(account: str) -> str:
    return account.partition(":")[0]


def _storing(key: _Key, pairing: Pairing | None) -> Statement:
    if pairing is None:
        return "DELETE FROM pairings WHERE (prefix, account, world, chat) = (?, ?, ?, ?)", key
    return "REPLACE INTO pairings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", astuple(pairing)


class Paired(NamedTuple):
    player: str
    player_name: str
    world: str | None  # None is every world.


class Pairings:
    """A `prefix` is a client's `chat_prefix`, and an account is `platform:id`."""

    def __init__(self, records: Records, players: Players, client_of: Callable[[str], Caller | None]) -> None:
        self._records, self._players, self._client_of = records, players, client_of
        self._by_account: dict[tuple[str, str], dict[object, Pairing]] = {}
        self._listed: dict[str, dict[str, str]] = {}  # By prefix.
        self._nicknames: dict[str, dict[str, str]] = {}  # By stored chat key, and then by account.

    async def load(self) -> None:
        query = "SELECT * FROM pairings ORDER BY rowid"
        self._apply(
            await self._records.database.read(lambda db: [Pairing(*row) for row in db.execute(query)])
        )

    def __iter__(self) -> Iterator[Pairing]:
        """Listed accounts are not among these."""
        return (each for pairings in self._by_account.values() for each in pairings.values())

    def prefix_of(self, chat: str) -> str:
        """That of the client whose chat this stored key is, or else the socket's."""
        return (self._client_of(chat) or SOCKET).chat_prefix

    def of_account(self, prefix: str, account: str) -> list[Pairing]:
        return list(self._by_account.get((prefix, account), {}).values())

    def players_of(self, prefix: str, account: str) -> list[Paired]:
        """The player whom the bot's settings list comes first, and then those that it paired as."""
        paired = (
            Paired(each.player, each.player_name, each.world) for each in self.of_account(prefix, account)
        )
        listed = self.listed_as(prefix, account)
        return list(dict.fromkeys([listed, *paired] if listed else paired))

    def accounts_of(self, prefix: str, player: str, world: str) -> list[str]:
        """The listed ones come first. One that is listed by its id alone counts once it has written."""
        listed = [
            account
            for account in self.listed_accounts(prefix)
            if ":" in account and (who := self.listed_as(prefix, account)) and who.player == player
        ]
        paired = (
            each.account for each in self if (each.prefix, each.player, each.world) == (prefix, player, world)
        )
        return list(dict.fromkeys([*listed, *paired]))

    async def change(self, added: Iterable[Pairing] = (), removed: Iterable[Pairing] = ()) -> None:
        added, removed = list(added), list(removed)
        await self._records.write_first(
            [*(_storing(each.key, None) for each in removed), *(_storing(each.key, each) for each in added)]
        )
        self._apply(added, removed)

    def amend(self, added: list[Pairing], removed: list[Pairing]) -> None:
        """As `change`, but without waiting for the disk."""
        self._apply(added, removed)
        for each in (*added, *removed):
            self._records.note_change(self._as_it_is, each.key)

    def _as_it_is(self, key: _Key) -> Statement:
        return _storing(key, self._by_account.get(key[:2], {}).get(key))

    def _apply(self, added: Iterable[Pairing], removed: Iterable[Pairing] = ()) -> None:
        for each in removed:
            self._by_account.get(key := (each.prefix, each.account), {}).pop(each.key, None)
            if not self._by_account.get(key):
                self._by_account.pop(key, None)
        for each in added:
            self._by_account.setdefault((each.prefix, each.account), {})[each.key] = each
            if each.nickname:
                self._remember(each.chat, each.account, each.nickname)

    # The accounts that a bot's setting `players` lists.

    def set_listed(self, prefix: str, rows: Mapping[str, str]) -> None:
        """The keys are `id` or `platform:id`, and the values are players' names or UUIDs."""
        self._listed[prefix] = {key.strip(): player.strip() for key, player in rows.items() if player.strip()}

    def listed_as(self, prefix: str, account: str) -> Paired | None:
        listed = self._listed.get(prefix, {})
        name = listed.get(account) or listed.get(account.partition(":")[2])
        caller = self._client_of(prefix) or SOCKET
        if not (name and (uuid := self._players.find(caller, name))):
            return None
        return Paired(uuid, self._players.name_for(caller, uuid) or name, None)

    def listed_accounts(self, prefix: str) -> list[str]:
        """A bare id is given with its platform, if such an account has written since the daemon started."""
        if not (listed := self._listed.get(prefix)):
            return []
        seen = (
            each for chat, accounts in self._nicknames.items() if chat.startswith(prefix) for each in accounts
        )
        whole = {each.partition(":")[2]: each for each in seen}
        return list(dict.fromkeys(key if ":" in key else whole.get(key, key) for key in listed))

    # Nicknames. Those that were noted after a pairing last until the daemon stops.

    def note_nickname(self, chat: str, account: str, nickname: str) -> None:
        if self._is_paired(chat, account):
            self._remember(chat, account, plain(nickname, MAX_NICKNAME))

    def nickname(self, chat: str, account: str) -> str:
        return self._nicknames.get(chat, {}).get(account, "")

    def by_nickname(self, chat: str) -> Mapping[str, str]:
        """The chat's paired accounts, but for those whose nicknames look alike."""
        members = {
            account: nickname
            for account, nickname in self._nicknames.get(chat, {}).items()
            if name_key(nickname) and self._is_paired(chat, account)
        }
        counts = Counter(map(name_key, members.values()))
        return {nickname: account for account, nickname in members.items() if counts[name_key(nickname)] == 1}

    def _is_paired(self, chat: str, account: str) -> bool:
        return bool(self.players_of(self.prefix_of(chat), account))

    def _remember(self, chat: str, account: str, nickname: str) -> None:
        members = self._nicknames[chat] = self._nicknames.pop(chat, {})
        members[account] = nickname or members.get(account, "")
        if len(members) > MAX_NICKNAMES_IN_CHAT:
            del members[next(iter(members))]
        if len(self._nicknames) > MAX_CHATS_WITH_NICKNAMES:
            del self._nicknames[next(iter(self._nicknames))]
