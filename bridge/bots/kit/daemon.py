"""Requests to the daemon. No exception from httpx leaves this module: a bot's tracebacks show variables."""

import asyncio
import functools
import json
import time
from collections.abc import AsyncGenerator, Mapping
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import httpx

from .bot import Bot

READ_TIMEOUT = 5.0
CALL_TIMEOUT = 65.0  # The daemon answers within its own timeout, which is 60 s at most.
STREAM_TIMEOUT = 45.0  # Three of the daemon's keep-alives.
MAX_EVENT_BYTES = 1024 * 1024
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, httpx.UnsupportedProtocol)


class Problem(Exception):
    """`kind` and `data` are the daemon's, or the plugin's own. The message is English, for the model."""

    def __init__(self, kind: str, message: str = "", data: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.kind, self.data = kind, data or {}


class Daemon:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def address(self) -> tuple[str, str]:
        """The URL and the token."""
        url = self._bot.settings().url.strip().rstrip("/")
        return url if "://" in url else f"http://{url}", self._bot.settings().token.strip()

    def _client(self, timeout: float) -> Any:
        url, token = self.address()
        if not (token.isascii() and token.isprintable()):
            raise Problem("unauthorized", "the token has characters that no token has")
        # trust_env is off, or even 127.0.0.1 would go through $HTTP_PROXY.
        return httpx.AsyncClient(
            base_url=f"{url}/v1/",
            headers={"Authorization": f"Bearer {token or 'none'}"},
            trust_env=False,
            timeout=timeout,
            verify=_tls(),
        )

    async def ask(
        self, verb: str, *path: str, body: Any = None, wait: float = READ_TIMEOUT, **query: Any
    ) -> Any:
        # Dots too, or httpx would take a maid called ".." for a step up the path.
        route = "/".join(quote(part, safe="", errors="replace").replace(".", "%2E") for part in path)
        try:
            async with asyncio.timeout(wait), self._client(wait) as client:
                response = await client.request(verb, route, json=body, params=_given(query))
            if response.status_code == 200:
                return response.json()
            problem = _refusal(response)
        except Exception as failure:
            problem = _as_problem(failure)
        raise problem

    async def command(self, *path: str, body: Any, **query: Any) -> Any:
        """As `ask`, but an answer that was lost is the outcome UNKNOWN, since the game may have acted."""
        try:
            return await self.ask("POST", *path, body=body, wait=CALL_TIMEOUT, **query)
        except Problem as problem:
            if problem.kind != "internal" and not problem.data.get("maybe_sent"):
                raise
        return {
            "code": "UNKNOWN",
            "text": "maidlink's answer was lost. Check her state before you claim anything.",
        }

    async def command_with(self, route: str, **params: Any) -> Any:
        """For the routes that take their params in the body."""
        return await self.command(route, body=_given(params))

    async def entries(self, after: int, kinds: str) -> AsyncGenerator[tuple[Any, float], None]:
        """The journal's entries after that id, each with its time on this machine's clock."""
        try:
            async with (
                self._client(STREAM_TIMEOUT) as client,
                client.stream(
                    "GET", "history/stream", params={"kinds": kinds}, headers={"Last-Event-ID": str(after)}
                ) as response,
            ):
                if response.status_code != 200:
                    await response.aread()
                    raise _refusal(response)
                ahead, pending = _clock_ahead(response.headers.get("date")), b""
                # As bytes: httpx's lines also end at characters that a maid's name may hold.
                async for chunk in response.aiter_bytes():
                    *lines, pending = (pending[-MAX_EVENT_BYTES:] + chunk).split(b"\n")
                    for line in lines:
                        if line.startswith(b"data:") and "id" in (entry := json.loads(line[5:])):
                            yield entry, entry["time"] - ahead
            return
        except Exception as failure:
            problem = _as_problem(failure)
        raise problem

    async def bindings(self, chat: str) -> list[Any]:
        return await self._remember(chat, await self.ask("GET", "chats", chat, "maids"))

    async def bind(self, chat: str, **params: Any) -> list[Any]:
        return await self._remember(chat, await self.ask("PUT", "chats", chat, "maids", body=params))

    async def unbind(self, chat: str, **params: Any) -> list[Any]:
        return await self._remember(chat, await self.ask("DELETE", "chats", chat, "maids", **params))

    async def need_bindings(self, chat: str) -> list[Any]:
        if not (rows := await self.bindings(chat)):
            raise Problem("unbound", "This chat is not bound to any maid.")
        return rows

    async def _remember(self, chat: str, rows: list[Any]) -> list[Any]:
        """Note whether the chat has bindings, so that with the daemon down only such chats hear of it."""
        if await self.was_bound(chat) != bool(rows):
            await self._bot.save("bound", "yes" if rows else "", chat)
        return rows

    async def was_bound(self, chat: str) -> bool:
        return bool(await self._bot.load("bound", chat))


@functools.cache
def _tls() -> Any:
    return httpx.create_ssl_context()  # It takes a while, and would block the bot on every request.


def _given(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in params.items() if value is not None}


def _refusal(response: Any) -> Problem:
    error = response.json()["error"]
    return Problem(error["data"]["kind"], error["message"], error["data"])


def _as_problem(failure: Exception) -> Problem:
    if isinstance(failure, Problem):
        return Problem(failure.kind, str(failure), failure.data)
    return Problem("down", "maidlink cannot be reached", {"maybe_sent": not isinstance(failure, _NEVER_SENT)})


def _clock_ahead(date: str | None) -> float:
    """By how much the daemon's clock is ahead of ours. The header has only whole seconds."""
    ahead = parsedate_to_datetime(date).timestamp() - time.time() if date else 0.0
    return ahead if abs(ahead) > 5 else 0.0


def reference(maid: Any) -> str:
    """What names exactly this maid, from a row or a result."""
    return f"{maid['server']}/{maid['id']}"
