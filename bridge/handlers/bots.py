"""The methods by which a bot tells of itself, and of what its chats have chosen."""

from attrs import evolve

from bridge import __version__
from bridge.base import methods
from bridge.base.errors import Invalid
from bridge.base.methods import BotStatus, ChatSettingsRow
from bridge.base.text import inline, listed, version_numbers
from bridge.base.words import Words
from bridge.chat.bots import BotSettings
from bridge.handlers.hand_over import take_over
from bridge.handlers.service import Service
from bridge.journal import kinds
from bridge.maids.asker import Asker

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
            await take_over(service, asker.caller, request.stored)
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
