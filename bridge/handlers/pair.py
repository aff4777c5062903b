"""Methods that say which chat account is which player."""

from bridge.access.pairing_codes import GOOD_FOR, Request
from bridge.access.pairings import MAX_NICKNAME, Pairing
from bridge.base import methods
from bridge.base.errors import Invalid, NotFound, Unavailable
from bridge.base.methods import PairingRow, PairResult, UnpairResult
from bridge.base.text import inline, name_key
from bridge.base.words import plain
from bridge.game.link.native import NativeSession
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from bridge.maids.caller import Caller
from protocol.messages import FEATURE_PAIRING


def pair(service: Service, asker: Asker, request: methods.Pair) -> PairResult:
    caller, account, codes = asker.caller, request.account, service.pairing_desk.codes
    caller.need_control()
    platform, _, id = account.partition(":")
    if not (platform and id) or account != plain(account, methods.MAX_ACCOUNT):
        raise Invalid("account must be plain text of the form platform:id, such as qq:10001")
    if not (name := plain(request.player)):
        raise Invalid("player must be his name in the game, or his UUID")
    if (waiting := codes.find(name)) and name_key(name) == waiting.code:
        raise Invalid("that is a code; he must type it in the game, after /maidlink pair", reason="is_code")
    _need_a_game_that_pairs(service, caller)
    uuid = service.players.find(caller, name)
    if uuid and caller.sees_owner(uuid):
        name = plain(service.players.name_for(caller, uuid) or name)
    chat, nickname = caller.chat_prefix + request.chat, plain(request.nickname or "", MAX_NICKNAME)
    service.chat_settings.note_private(asker._replace(account=account, private=bool(request.private)))
    code = codes.add(Request(service.pairings.prefix_of(chat), account, nickname, chat, name, uuid))
    return {"code": code, "player_name": name, "seconds": GOOD_FOR}


def _need_a_game_that_pairs(service: Service, caller: Caller) -> None:
    linked = [link for link in service.directory.links(caller) if link.session]
    native = [link for link in linked if isinstance(link.session, NativeSession)]
    if any(FEATURE_PAIRING in link.mirror.receiver.features for link in native):
        return
    if native:
        raise Unavailable("the game's jar is too old to pair; run maidlink setup again", reason="old_jar")
    if linked:
        raise Unavailable(
            "MaidBridge cannot pair; list him in the bot's setting players", reason="maidbridge"
        )
    raise Unavailable("no game is linked; start it, and ask again", reason="no_game")


async def unpair(service: Service, asker: Asker, request: methods.Unpair) -> UnpairResult:
    caller, account, player = asker.caller, request.account, request.player
    caller.need_control()
    if (account is None) == (player is None):
        raise Invalid("give either account or player")
    uuid = service.players.find(caller, player)

    def is_meant(row: PairingRow) -> bool:
        if player is None:
            return row["account"] == account
        return row["player"] == uuid or name_key(row["player_name"]) == name_key(player)

    gone = [each for each in _stored(service, caller) if is_meant(_row(service, each))]
    is_listed = any(map(is_meant, _listed(service, caller))) or bool(
        account and service.pairings.listed_as(caller.chat_prefix, account)
    )
    who = inline(account or player or "")
    if not gone and is_listed:
        raise NotFound(f"'{who}' is in the bot's setting players; take it out there", reason="listed")
    if not gone:
        raise NotFound(f"'{who}' is not paired", reason="not_paired")
    rows = _distinct([_row(service, each) for each in gone])
    await service.pairing_effects.unpair(gone)
    chats = (binding.chat for each in gone for binding in service.pairing_effects.bindings_about(each))
    still_bound = [chat.removeprefix(caller.chat_prefix) for chat in dict.fromkeys(chats)]
    return {"unpaired": rows, "still_bound": still_bound, "listed": is_listed}


def list_pairings(service: Service, asker: Asker, request: methods.Pairings) -> list[PairingRow]:
    chat, stored, listed = asker.chat_key, _stored(service, asker.caller), _listed(service, asker.caller)
    if chat is not None:
        bound = {each.her_owner or each.uuid for each in service.bindings.of_chat(chat).values()}
        prefix = service.pairings.prefix_of(chat)
        stored = [
            each
            for each in stored
            if each.prefix == prefix
            and (each.chat == chat or (each.player in bound and asker.caller.sees_world(each.world)))
        ]
        listed = [each for each in listed if each["client"] == _client(prefix) and each["player"] in bound]
    rows = _distinct([*listed, *(_row(service, each) for each in stored)])
    for row in rows if chat else ():
        row["nickname"] = service.pairings.nickname(chat or "", row["account"]) or row["nickname"]
    return rows


def _stored(service: Service, caller: Caller) -> list[Pairing]:
    return [
        each
        for each in service.pairings
        if caller.sees_chats_of(each.prefix) and caller.sees_owner(each.player)
    ]


def _listed(service: Service, caller: Caller) -> list[PairingRow]:
    rows = []
    for prefix in filter(caller.sees_chats_of, ["", *(f"{each.name}/" for each in service.config.clients)]):
        for account in service.pairings.listed_accounts(prefix):
            if (who := service.pairings.listed_as(prefix, account)) and caller.sees_owner(who.player):
                rows.append(_row(service, Pairing(prefix, account, "", "", who.player, who.player_name)))
    return rows


def _row(service: Service, pairing: Pairing) -> PairingRow:
    return {
        "client": _client(pairing.prefix),
        "account": pairing.account,
        "nickname": service.pairings.nickname(pairing.chat, pairing.account) or pairing.nickname,
        "player": pairing.player,
        "player_name": pairing.player_name,
        "world": pairing.world or None,
        "listed": not pairing.world,
    }


def _client(prefix: str) -> str | None:
    return prefix.removesuffix("/") or None


def _distinct(rows: list[PairingRow]) -> list[PairingRow]:
    """One for each account and world, however many chats it has paired in."""
    return list({(each["client"], each["account"], each["world"]): each for each in rows}.values())
