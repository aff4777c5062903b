"""Alerts, the voice and greetings. An admin sets them anywhere, and a player in his private chat."""

from bridge.base import methods
from bridge.base.methods import AlertMode, BindingRow
from bridge.chat.commands import bindings, line
from bridge.chat.commands.exchange import NOT_PAIRED, UNBOUND, Exchange, Misuse, switch_given
from bridge.journal import kinds

_MODES: dict[str, AlertMode] = {"text": "text", "文字": "text", "agent": "agent", "模型": "agent"}
_NOT_HERE = (
    "在群里只有机器人的管理员可以设置。玩家可以私聊机器人，为自己的女仆设置。",
    "In a group only the bot's admins may set that. A player can set it for his maids in a private chat.",
)
_ALERTS = {
    "text": ("提醒已开启（文字）：{}。", "Alerts are on, as text: {}."),
    "agent": ("提醒已开启（由模型转述）：{}。", "Alerts are on, told by the model: {}."),
}
_ALERTS_OFF = ("提醒已关闭。", "Alerts are off.")
_NO_KIND = ("没有“{}”这种提醒。可选：{}", 'There are no alerts for "{}". There are: {}')
_VOICE = {
    True: (
        "游戏内对话已开启：玩家在游戏里对这些女仆说的话，由本聊天的模型回答。",
        "Voice is on: this chat's model answers what players say to these maids in the game.",
    ),
    False: ("游戏内对话已关闭。", "Voice is off."),
}
_VOICE_ELSEWHERE = (
    "你的女仆在游戏里仍会回答，因为另一个聊天开着对话。不想要的话，请在她的聊天界面点 ✦ 换一个站点。",
    "Your maids still answer in the game, since another chat has their voice. "
    "To end that, pick another site in her chat screen.",
)
_VOICE_TAKEN = ("之前由另一个聊天回答。", "Until now another chat did.")
_GREET_ON = (
    "问候已开启：主人上线时，女仆会先打招呼。每次问候调用一次模型；"
    "每位玩家至少间隔 {:g} 分钟，每天最多 {} 次。",
    "Greetings are on: a maid speaks first when her owner logs in. Each costs a call of the model, "
    "so a player gets one in {:g} min at most, and this chat {} a day.",
)
_GREET_OFF = ("问候已关闭。", "Greetings are off.")
_GREET_NEEDS_VOICE = ("问候还需要 /maid.voice 开。", "They also need /maid.voice on.")


async def _bindings_to_set(exchange: Exchange, on: bool | None) -> list[BindingRow]:
    """Those that the sender may switch. A private chat gets one to its player when he switches on."""
    request = exchange.request
    if not (request.admin or (request.private and exchange.own_players)):
        raise exchange.refusal(NOT_PAIRED if request.private else _NOT_HERE)
    rows = await bindings.of_chat(exchange)
    if on and request.private:
        for player in set(exchange.own_players) - {row.get("owner") for row in rows}:
            # With `voice` given, the binding counts as his pairing's, and goes with that.
            rows = await exchange.ask(methods.Bind(owner=player, voice=False, **exchange.sender))
    if on and not rows:
        raise exchange.refusal(UNBOUND)
    return rows if request.admin else bindings.senders_own(exchange, rows)


def _has_voice(rows: list[BindingRow]) -> bool:
    return any(row["voice_in_effect"] for row in rows)


async def _is_answered_elsewhere(exchange: Exchange) -> bool:
    """Pairing gives the group the voice, and a player's "off" in private does not take it from there."""
    rows = await exchange.ask(methods.Bindings()) if exchange.request.private else []
    return _has_voice(
        [row for row in bindings.senders_own(exchange, rows) if row["chat"] != exchange.request.chat]
    )


async def alerts(exchange: Exchange, given: list[str]) -> str:
    words, given = exchange.words, [word for word in given if line.bare(word)]
    on = line.switch(*given[:1])
    mode = _MODES.get(line.keyword(*given[:1])) if on is None else "text" if on else "off"
    named = given[1:] if mode else given
    if named and mode in (None, "off"):
        raise Misuse(*named)
    chosen, offered = [], kinds.alertable()
    for word in named:
        if not (meant := [kind for kind in kinds.meant(line.bare(word)) if kind in offered]):
            raise exchange.refusal(_NO_KIND, exchange.shown(word), _kind_names(exchange, offered))
        chosen += meant
    await _bindings_to_set(exchange, mode and mode != "off")
    setting = await exchange.ask(
        methods.ChatSettings(chat=exchange.request.chat, alerts=mode, kinds=chosen or None)
    )
    if not setting["kinds"]:
        return words.say(_ALERTS_OFF)
    return words.say(_ALERTS.get(setting["alerts"], _ALERTS["text"]), _kind_names(exchange, setting["kinds"]))


def _kind_names(exchange: Exchange, ids: list[str]) -> str:
    return exchange.words.joined(exchange.say(kinds.of(id).name) for id in ids)


async def voice(exchange: Exchange, given: list[str]) -> str:
    on, is_taken = switch_given(given), False
    rows = await _bindings_to_set(exchange, on)
    if on is not None:
        await exchange.ask(methods.ChatSettings(chat=exchange.request.chat, voice_off=not on))
        # A binding to a maid who has expired can no longer be named.
        for row in [row for row in rows if "owner" in row or row["maids"]]:
            changed = await exchange.ask(methods.Bind(voice=on, **bindings.subject(row), **exchange.sender))
            is_taken |= any(each.get("voice_taken_from") for each in changed)
        rows = await _bindings_to_set(exchange, None)
    if not _has_voice(rows) and await _is_answered_elsewhere(exchange):
        return exchange.say(_VOICE_ELSEWHERE)
    return exchange.words.sentences(
        [exchange.say(_VOICE[_has_voice(rows)]), exchange.say(_VOICE_TAKEN) * is_taken]
    )


async def greet(exchange: Exchange, given: list[str]) -> str:
    on = switch_given(given)
    rows = await _bindings_to_set(exchange, on)
    setting = await exchange.ask(methods.ChatSettings(chat=exchange.request.chat, greet=on))
    if not setting["greet"]:
        return exchange.say(_GREET_OFF)
    lines = [exchange.say(_GREET_ON, round(setting["greet_cooldown"] / 60, 1), setting["greetings_a_day"])]
    is_answered = _has_voice(rows) or await _is_answered_elsewhere(exchange)
    return "\n".join(lines + [exchange.say(_GREET_NEEDS_VOICE)] * (not is_answered))
