"""Clients that read the journal, bind chats, take turns and answer players. They outlive the daemon."""

from contextlib import suppress
from itertools import count

import trio

from bridge.base.errors import MaidlinkError
from bridge.maids.caller import SOCKET as SOCKET_CALLER
from tests.faults.journal_referee import CLIENTS, SOCKET, Reader, client_of, stored
from tests.support.rig import ALEX, STEVE

# A chat's name starts with its client's, so that the referee can tell whose it is.
CHATS = [("all", "all-1"), ("all", "all-2"), ("steve", "steve-1"), ("alex", "alex-1"), (SOCKET, "own")]
KINDS = [None, None, ["chat"], ["died", "revived", "chat"], ["task", "hurt"]]


class Clients:
    def __init__(self, random, referee):
        self.random, self.referee = random, referee
        self.busy = True
        self.tails = [Reader(SOCKET), *(self._some_reader() for _ in range(2))]
        self.pager = self._some_reader()
        self._numbers = count()
        self._changing = set()  # The chats with a `bind` or `unbind` on its way.

    def _some_reader(self):
        client, chat = self.random.choice([*CHATS, *((name, None) for name in CLIENTS)])
        return Reader(client, chat, self.random.choice(KINDS))

    def start(self, rig, nursery):
        for reader in self.tails:
            nursery.start_soon(self._keep_tailing, rig, reader, nursery)
        nursery.start_soon(self._keep_asking, rig, nursery)

    async def _ask(self, rig, client, method, **params):
        """None if it is refused."""
        with suppress(MaidlinkError):
            return await rig.ask(method, _caller(rig, client), **_given(params))

    async def _keep_tailing(self, rig, reader, nursery):
        random = self.random
        while True:
            reader.warned = False
            params = _given({"after": reader.place, "chat": reader.chat, "kinds": reader.kinds})
            with rig.now("tail", _caller(rig, reader.client), **params) as tail:
                connected = True
                while connected:
                    for entry in await tail.next():
                        self.referee.read(reader, entry)
                        if entry["kind"] == "chat" and self.busy:
                            nursery.start_soon(self._answer_as_voice, rig, entry["id"])
                        if not (connected := not self.busy or random.random() > 0.08):
                            break
                    if self.busy and random.random() < 0.1:
                        await trio.sleep(random.uniform(0, 3))
            await trio.sleep(random.uniform(0, 2))

    async def _keep_asking(self, rig, nursery):
        requests = [self._bind] * 3 + [self._turn] * 3 + [self._page, self._history, self._call]
        requests += [self._share, self._ask_as_player, self._ask_as_player]
        requests += [self._unbind, self._answer_as_anyone, self._speak_unasked]
        while True:
            early = trio.current_time() < 1.5  # Most of a run should have bindings.
            await trio.sleep(self.random.expovariate(5 if early else 2))
            if not self.busy:
                return
            request = self._bind if early else self.random.choice(requests)
            nursery.start_soon(request, rig, *self.random.choice(CHATS))

    def _some_maid(self, rig):
        mirror = rig.service.links["s"].mirror
        return self.random.choice([*mirror.maids, *mirror.maids, *mirror.departed] or [None])

    # Bindings.

    async def _bind(self, rig, client, chat):
        maid = self.random.choice([None, self._some_maid(rig)])
        owner = None if maid else self.random.choice([STEVE, STEVE, ALEX])
        voice = None if client == "alex" else self.random.choice([True, True, True, False, None])
        if await self._change(rig, client, "bind", chat, maid=maid, owner=owner, voice=voice):
            self.referee.bound(stored(client, chat), maid or owner)

    async def _share(self, rig, client, chat):
        owner, player = self.random.choice([STEVE, ALEX]), self.random.choice([STEVE, ALEX, None])
        if player == owner or (client == SOCKET and player is None):
            self.referee.may_be_shared(stored(client, chat), owner)
        if await self._change(rig, client, "bind", chat, owner=owner, share=True, player=player):
            self.referee.bound(stored(client, chat), owner)

    async def _unbind(self, rig, client, chat):
        if chat not in self._changing and (rows := rig.now("bindings", _caller(rig, client), chat=chat)):
            row = self.random.choice(rows)
            self.referee.unbinding(stored(client, chat), row.get("maid") or row["owner"])
            await self._change(rig, client, "unbind", chat, maid=row.get("maid"), owner=row.get("owner"))

    async def _change(self, rig, client, method, chat, **params):
        """One at a time for each chat, so that the referee knows their order."""
        if chat in self._changing:
            return False
        self._changing.add(chat)
        try:
            done = await self._ask(rig, client, method, chat=chat, **params) is not None
        finally:
            self._changing.remove(chat)
        self.referee.note(f"{method} {chat} {_given(params)}: {done}")
        return done

    # Reading.

    async def _turn(self, rig, client, chat):
        maid = self._some_maid(rig) if self.busy and self.random.random() < 0.3 else None
        if result := await self._ask(rig, client, "turn", chat=chat, message="hello", maid=maid):
            news = "".join(each["text"] for each in result["blocks"] if each["kind"] != "context")
            self.referee.note(f"turn of {chat} about {maid}: {news!r}")
            self.referee.turn(client, chat, news)

    async def _history(self, rig, client, chat):
        client, chat = self.random.choice([(client, chat), (self.random.choice(list(CLIENTS)), None)])
        maid = self.random.choice([None, self._some_maid(rig)])
        if result := await self._ask(rig, client, "history", chat=chat, maid=maid):
            self.referee.check_text(client, chat, result["text"])
            for entry in result["entries"]:
                self.referee.check_entry(client, chat, entry)

    async def _ask_as_player(self, rig, client, chat):
        """In private he has a chat of his own, which is bound to nothing."""
        player, private = self.random.choice([STEVE, ALEX]), self.random.random() < 0.6
        chat, alone = (f"{chat}-{player[-1]}", player) if private else (chat, None)
        asker = {"chat": chat, "player": player, "private": private}
        if result := await self._ask(rig, client, "history", **asker):
            self.referee.check_text(client, chat, result["text"], alone)
            for entry in result["entries"]:
                self.referee.check_entry(client, chat, entry, alone, is_delivery=False)
        if private and (result := await self._ask(rig, client, "turn", message="hello", **asker)):
            self.referee.check_text(client, chat, result["text"], alone)

    async def _page(self, rig, client, chat):
        reader, after = self.pager, self.pager.place
        params = {"chat": reader.chat, "kinds": reader.kinds, "limit": self.random.choice([2, 20])}
        result = await self._ask(rig, reader.client, "history", after=after, **params)
        if result and reader.place == after:
            reader.warned = False
            for entry in result["entries"]:
                self.referee.read(reader, entry)
            if not result["more"]:
                self.referee.move(reader, result["newest"])

    async def _call(self, rig, client, chat):
        """It is refused, and leaves an entry whose chat and player are for this client alone."""
        params = {"tool": "switch_work_task", "args": {"task_id": "no such task"}, "player": STEVE}
        await self._ask(rig, client, "call", chat=chat, maid=self._some_maid(rig), **params)

    # Speech.

    async def _answer_as_voice(self, rig, id):
        row = self.referee.rows[id]
        for _ in range(self.random.randint(1, 2)):
            await trio.sleep(self.random.choice([0, 0.2, 2]))
            if self.busy and row.private:
                await self._say(rig, client_of(row.private), row.private.rpartition("/")[2], row)

    async def _answer_as_anyone(self, rig, client, chat):
        if lines := [row for row in self.referee.rows.values() if row.kind == "chat"]:
            await self._say(rig, client, self.random.choice([chat, None]), self.random.choice(lines[-3:]))

    async def _speak_unasked(self, rig, client, chat):
        await self._say(rig, client, self.random.choice([chat, None]), None, self._some_maid(rig))

    async def _say(self, rig, client, chat, row, maid=None):
        text = f"answer#{next(self._numbers)}"
        if row:
            text += " to " + self.referee.mark_of(row).replace("#", " ")
        params = {"reply_to": row and row.id, "timeout": self.random.choice([0.05, 0.4, 2])}
        result = await self._ask(rig, client, "say", text=text, chat=chat, maid=maid, **params)
        code = result["code"] if result else "refused"
        self.referee.note(f"{text}, from {client!r} and {chat}: {code}")
        self.referee.answered(client, chat, row, text, code)

    # The end.

    async def finish(self, rig):
        """With the faults over, each reader catches up, and each chat takes a last turn."""
        referee = self.referee
        with trio.move_on_after(20):
            while any(map(referee.unread, self.tails)):
                await trio.sleep(0.5)
        for reader in self.tails:
            referee.require(8, not referee.unread(reader), f"{reader} never got {referee.unread(reader)}")
        for client, chat in CHATS:
            newest = len(referee.rows)
            await self._turn(rig, client, chat)
            referee.check_deaths(client, chat, newest)


def _caller(rig, client):
    return rig.service.caller(CLIENTS[client]) if client else SOCKET_CALLER


def _given(params):
    return {name: value for name, value in params.items() if value is not None}
