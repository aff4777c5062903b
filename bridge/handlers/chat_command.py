"""The method that answers a `/maid` line which somebody typed in a chat."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bridge.base import methods
from bridge.base.methods import ChatReply
from bridge.base.words import Words
from bridge.chat.commands.exchange import Exchange
from bridge.chat.commands.reply import reply
from bridge.handlers.service import Service
from bridge.maids.asker import Asker


async def chat_command(
    perform: Callable[..., Any], service: Service, asker: Asker, request: methods.ChatCommand
) -> ChatReply:
    prefix, pairings = asker.caller.chat_prefix, service.pairings
    bot = service.bots.settings(prefix)
    pairings.note_nickname(prefix + request.chat, request.account, request.nickname or "")
    service.chat_settings.note_private(asker._replace(account=request.account, private=bool(request.private)))
    reader = service.askers.of_chat(prefix + request.chat, request.account, bool(request.private))
    exchange = Exchange(
        request,
        Words(request.language or bot.language, request.prefix or bot.prefix),
        partial(perform, service, asker.caller),
        partial(service.askers.players_of, reader),
        pairings.by_nickname(prefix + request.chat),
        service.events.now(),
    )
    return await reply(exchange)
