"""The methods by which a bot tells of itself, and of what its chats have chosen."""

from attrs import evolve

from bridge import __version__
from bridge.base import methods
from bridge.base.errors import Invalid
from bridge.base.methods import BotStatus, ChatSettingsRow
from bridge.base.text import inline, listed, version_numbers
from bridge.base.words import Words
from bridge.chat.bots import BotSettings
from bridge.chat.hand_over import Stored, read_stored
from bridge.handlers.service import Service
from bridge.journal import kinds
from bridge.journal.entries import Row, Selection
from bridge.maids.asker import Asker
from bridge.maids.caller import Caller

_PLUGIN_IS_OLDER = (
    "插件（{}）比 maidlink（{}）旧。请管理员为这个机器人重新运行 maidlink setup，然后重启机器人。",
    "The plugin ({}) is older than maidlink ({}). Run maidlink setup for this bot, and restart the bot.",
)
_PLUGIN_IS_NEWER = (
    "插件（{}）比 maidlink（{}）新。请管理员升级并重启 maidlink。",
    "The plugin ({}) is newer than maidlink ({}). Upgrade maidlink, and restart it.",
)


async def introduce(service: Service, asker: Asker, request: methods.Introduce) -> BotStatus:
    bot = asker.caller.chat_prefix
    if request.version is not None and request.version != __version__:
        is_older = version_numbers(request.version) <= version_numbers(__version__)
        phrase, words = _PLUGIN_IS_OLDER if is_older else _PLUGIN_IS_NEWER, Words(request.language or "en")
        raise Invalid(words.say(phrase, inline(request.version, 40), __version__), reason="release")
    given = {name: value for name, value in vars(request).items() if name != "stored"}
    given["players"] = {key: str(player or "") for key, player in (request.players or {}).items()}
    async with service.bots.introducing:
        has_handed_over = service.bots.settings(bot).has_handed_over
        service.bots.known[bot] = settings = BotSettings(**given, has_handed_over=has_handed_over)
        service.pairings.set_listed(bot, settings.players)
        if request.version is not None:  # It is a plugin of ours.
            await service.old_worlds.limit_bindings(asker.caller)
        if request.stored and any(request.stored.values()) and not has_handed_over:
            await _take_over(service, asker.caller, read_stored(request.stored))
            service.bots.known[bot] = evolve(settings, has_handed_over=True)
        await service.records.try_to_save()  # A full disk must not keep a bot from its reads and commands.
    return bot_status(service, bot)


def bot_status(service: Service, bot: str) -> BotStatus:
    return {
        "client": bot.removesuffix("/") or None,
        "version": service.bots.settings(bot).version,
        "followed": bool(service.outbox.followers.get(bot)),
        "waiting": service.outbox.count_waiting(bot),
    }


async def _take_over(service: Service, caller: Caller, stored: Stored) -> None:
    """Pairings can be adopted twice. The rest is changed with no pause, so it is stored in one piece."""
    bot = caller.chat_prefix
    for account, pair in stored.pairs.items():
        await service.pairing_effects.adopt(caller, account, pair.player, pair.name, pair.made)
    places = [max(alerts.told, 0) for alerts in stored.alerts.values() if alerts.told is not None]
    untold = await _read_up_to_now(service, min(places)) if places else []

    settings = service.chat_settings
    for chat, alerts in stored.alerts.items():
        if settings.of(bot + chat).alerts == "unset":
            chosen = [kind for kind in kinds.alertable() if kind in alerts.kinds]
            is_default = set(chosen) == {"died", "revived", "hurt", "link"}  # It grows with later releases.
            settings.change(bot + chat, alerts=alerts.mode, kinds=() if is_default else tuple(chosen))
            if alerts.told is not None:  # Otherwise any old entry could be a repeat.
                service.alerts.hear([row for row in untold if row.id > alerts.told], [bot + chat])
    for chat, greetings in stored.greetings.items():
        if settings.of(bot + chat).greet is None:
            settings.change(bot + chat, greet=greetings.on)
            service.greetings.greeted[bot + chat] = greetings.sent
    # A chat that was bound keeps what it had: a later pairing switches on neither alerts nor the voice.
    for chat in {binding.chat for binding in service.bindings.with_prefix(bot)}:
        if service.bots.of_chat(chat) == bot:
            if settings.of(chat).alerts == "unset":
                settings.change(chat, alerts="off")
            if not any(binding.voice for binding in service.bindings.of_chat(chat).values()):
                settings.change(chat, voice_off=True)


async def _read_up_to_now(service: Service, after: int) -> list[Row]:
    """Later entries reach the chats through the intake."""
    rows: list[Row] = []
    selection = Selection(kinds=frozenset(kinds.alertable()))
    while after < service.intake.place:
        page = await service.journal.read(selection, after, 1000)
        rows += page.rows
        after = page.end
    return [row for row in rows if row.id <= service.intake.place]


async def chat_settings(service: Service, asker: Asker, request: methods.ChatSettings) -> ChatSettingsRow:
    chat = asker.caller.chat_prefix + request.chat
    changes = {name: value for name, value in vars(request).items() if name != "chat" and value is not None}
    if request.alerts is not None or request.kinds is not None:
        changes["kinds"] = _alert_kinds(request.kinds or [])
    setting = service.chat_settings.change(chat, **changes)
    if changes:
        await service.records.save()
    limits = service.bots.settings(asker.caller.chat_prefix)
    return {
        "alerts": setting.alerts,
        "kinds": list(setting.alerted),
        "greet": setting.greet,
        "voice_off": setting.voice_off,
        "private_of": setting.private_of,
        "greet_cooldown": limits.greet_cooldown,
        "greetings_a_day": limits.greetings_a_day,
    }


def _alert_kinds(words: list[str]) -> tuple[str, ...]:
    offered = kinds.alertable()
    for word in words:
        if not (meant := kinds.meant(word)) or set(meant) - set(offered):
            raise Invalid(f"there are no alerts for {inline(word, 60)}; the kinds are: {listed(offered)}")
    return tuple(kind for kind in offered if kind in kinds.kinds_meant(words))
