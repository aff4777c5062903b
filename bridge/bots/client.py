"""What every bot's plugin needs of the daemon: requests, the outbox, and text that stays text.

`maidlink setup` copies this file into each plugin, so it imports only httpx, which both bots have. No
exception from httpx leaves it: a bot's tracebacks show variables, and one of those would be the token.
"""

import asyncio
import functools
import json
import re
import secrets
import ssl
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol
from urllib.parse import quote

import httpx

RELEASE = "0.4.0"
READ_TIMEOUT = 5.0
CALL_TIMEOUT = 65.0  # The daemon answers within its own timeout, which is 60 s at most.
STREAM_TIMEOUT = 45.0  # Three of the daemon's keep-alives.
TIME_TO_REPORT = 2.0  # Kept back from a line's time, since the daemon takes no report after that.
RETRY_AFTER = 0.5
MAX_EVENT_BYTES = 1024 * 1024
MAX_OPEN_ITEMS = 500
MENTION = "\ufffc"  # Stands for a real mention in a typed line.

Outcome = Literal["sent", "failed", "unknown", "busy", "off"]

# All other words come from the daemon. These are for when it cannot speak: Chinese, then English.
_WORDS = {
    "down": ("连不上 maidlink，请稍后再试。", "maidlink cannot be reached. Try again later."),
    "lost": (
        "没有收到 maidlink 的回答，命令可能已经执行，请先查看她的状态。",
        "maidlink's answer was lost, and the command may have run. Check her state first.",
    ),
    "unauthorized": (
        "maidlink 拒绝了令牌，请管理员重新运行 maidlink setup。",
        "maidlink refused the token. The admin must run maidlink setup again.",
    ),
    "certificate": (
        "maidlink 的证书与插件配置不符，请管理员重新运行 maidlink setup。",
        "maidlink's certificate is not the plugin's. The admin must run maidlink setup again.",
    ),
    "older_daemon": (
        "maidlink 比插件旧，请管理员升级并重启 maidlink。",
        "maidlink is older than this plugin. The admin must upgrade maidlink and restart it.",
    ),
}
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, httpx.UnsupportedProtocol)
_PASSING = ("down", "lost", "unavailable", "rate_limited", "store")
_PEM = re.compile("-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


class Problem(Exception):
    """`kind`, the message and `data` are the daemon's, or else the kind is a key of `_WORDS`."""

    def __init__(self, kind: str, message: str = "", data: Mapping[str, Any] | None = None) -> None:
        super().__init__(message or _WORDS[kind][1])
        self.kind, self.data = kind, data or {}

    def words(self, language: str) -> str:
        return _WORDS[self.kind][language != "zh"] if self.kind in _WORDS else str(self)


@dataclass(frozen=True)
class Settings:
    url: str
    token: str = field(repr=False)
    certificate: str = ""  # PEM. If it is given, nothing else is trusted.
    language: str = "zh"
    prefix: str = "/maid "
    players: Mapping[str, str] = field(default_factory=dict)
    bind_on_pair: bool = True
    greet_cooldown: float = 1800.0
    greetings_a_day: int = 20


@dataclass
class Item:
    """A post, a line or a greeting from the outbox. docs/api/bots.md has the fields."""

    id: int
    kind: Literal["post", "line", "greeting"]
    chat: str
    text: str = field(repr=False)
    mentions: Sequence[str] = ()
    for_model: str | None = None
    account: str | None = None
    player: str = ""
    player_name: str = ""
    maid: str = ""
    name: str = ""
    seconds: float | None = None
    answer: str | None = field(default=None, repr=False)  # The glue sets it to what she is to say.
    may_be_shown: bool = False  # The glue sets it just before it hands a post to the platform.


class Bot(Protocol):
    def settings(self) -> Settings: ...

    def warn(self, message: str) -> None: ...

    async def load(self, key: str) -> str | None:
        """What the plugin of 0.3.0 stored under that key, for no particular chat."""

    async def deliver(self, item: Item) -> Outcome:
        """It is cancelled when a line's time is up. To raise is to fail, unless `item.may_be_shown`."""


class Client:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.answered_at = 0.0  # When the daemon last answered, by `time.monotonic`.
        self._introduced: Settings | None = None
        self._has_handed_over = False
        self._following: asyncio.Task[None] | None = None
        self._run = ""  # The daemon repeats what it has given to this run, unless that is open or reported.
        self._open: dict[int, asyncio.Task[None]] = {}

    async def ask(
        self, verb: str, *path: str, body: Any = None, wait: float = READ_TIMEOUT, **query: Any
    ) -> Any:
        """Gives the result or raises `Problem`. Params that are None are left out."""
        await self._introduce()
        return await self._request(verb, path, body, wait, query)

    async def command(self, *path: str, body: Any) -> Any:
        """A POST that may act. An answer that was lost is the outcome UNKNOWN."""
        await self._introduce()
        try:
            return await self._request("POST", path, body, CALL_TIMEOUT, {}, acts=True)
        except Problem as problem:
            if problem.kind not in ("lost", "internal"):
                raise
        return {"code": "UNKNOWN", "text": Problem("lost").words(self._bot.settings().language)}

    async def chat_command(self, chat: str, line: str, **sender: Any) -> str:
        """The reply to a typed `/maid` line, ready to be posted. It never raises."""
        settings = self._bot.settings()
        body = {"line": line, "prefix": settings.prefix, "language": settings.language} | sender
        try:
            return inert((await self.command("chats", chat, "command", body=body))["text"])
        except Problem as problem:
            return inert(problem.words(settings.language))

    async def retold(self, item: Item, text: str | None) -> str:
        """What to post, given the model's retelling. After a `Problem` the daemon gives the post again."""
        if not item.for_model:
            return inert(item.text)
        answer = await self.ask("POST", "outbox", str(item.id), "retold", body={"text": text or ""})
        return inert(answer["text"])

    def start(self) -> None:
        """Follow the outbox, whether or not the daemon is there yet."""
        if not self._following:
            self._run = secrets.token_hex(8)
            self._following = asyncio.create_task(self._keep_following())

    async def stop(self) -> None:
        if following := self._following:
            self._following = None
            following.cancel()
            await asyncio.wait([following])
        for task in (tasks := list(self._open.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._open.clear()

    async def _introduce(self) -> None:
        if (settings := self._bot.settings()) == self._introduced:
            return
        told = ("language", "prefix", "players", "bind_on_pair", "greet_cooldown", "greetings_a_day")
        body: dict[str, Any] = {"version": RELEASE} | {name: getattr(settings, name) for name in told}
        if not self._has_handed_over:
            stored = {key: await self._bot.load(key) for key in ("pairs", "journal", "greetings")}
            body["stored"] = _given(stored) or None
        try:
            await self._request("POST", ["bot"], body, READ_TIMEOUT, {})
        except Problem as problem:
            raise (Problem("older_daemon") if problem.kind == "not_found" else problem) from None
        self._introduced, self._has_handed_over = settings, True

    def _http(self, timeout: float) -> Any:
        settings = self._bot.settings()
        url, token = settings.url.strip().rstrip("/"), settings.token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise Problem("unauthorized")
        scheme = "" if "://" in url else "https://" if settings.certificate.strip() else "http://"
        return httpx.AsyncClient(
            base_url=f"{scheme}{url}/v1/",
            headers={"Authorization": f"Bearer {token}"},
            trust_env=False,  # Or even 127.0.0.1 would go through $HTTP_PROXY.
            timeout=timeout,
            verify=_trust_in(settings.certificate.strip()),
        )

    async def _request(
        self, verb: str, path: Sequence[str], body: Any, wait: float, query: Any, acts: bool = False
    ) -> Any:
        # Dots too, or httpx would take a maid called ".." for a step up the path.
        route = "/".join(quote(part, safe="", errors="replace").replace(".", "%2E") for part in path)
        try:
            async with asyncio.timeout(wait), self._http(wait) as http:
                response = await http.request(verb, route, json=body and _given(body), params=_given(query))
            self.answered_at = time.monotonic()
            if response.status_code == 200:
                return response.json()
            problem = _refusal(response)
        except Exception as failure:
            problem = _as_problem(failure, acts)
        raise problem

    async def _keep_following(self) -> None:
        logged = ""
        while True:
            began = time.monotonic()
            if self._bot.settings().token:  # With none, the plugin has not been set up.
                problem = await self._follow()
                self._introduced = None  # The daemon that comes back may be another.
                if problem.kind != logged or time.monotonic() - began > STREAM_TIMEOUT:
                    self._bot.warn(f"maidlink: no alerts or lines from the game for now. {problem}")
                logged = problem.kind
                if problem.kind not in _PASSING:  # The daemon logs each refusal, and limits wrong tokens.
                    await asyncio.sleep(10 * RETRY_AFTER)
            await asyncio.sleep(RETRY_AFTER)

    async def _follow(self) -> Problem:
        """Until the stream ends or the address changes. A new setting is told meanwhile."""
        was, reading = self._bot.settings(), asyncio.create_task(self._read_outbox())
        try:
            while not (await asyncio.wait([reading], timeout=RETRY_AFTER))[0]:
                if (self._bot.settings().url, self._bot.settings().token) != (was.url, was.token):
                    return Problem("unavailable", "The address has changed.")
                with suppress(Problem):
                    await self._introduce()
            return reading.result()
        finally:
            reading.cancel()
            await asyncio.wait([reading])

    async def _read_outbox(self) -> Problem:
        """Gives why it ended."""
        try:
            await self._introduce()
            query = _given({"run": self._run, "holding": ",".join(map(str, self._open)) or None})
            async with (
                self._http(STREAM_TIMEOUT) as http,
                http.stream("GET", "outbox", params=query) as response,
            ):
                if response.status_code != 200:
                    await response.aread()
                    return _refusal(response)
                pending = b""
                # As bytes: httpx's lines also end at characters that a maid's name may hold.
                async for chunk in response.aiter_bytes():
                    *lines, pending = (pending[-MAX_EVENT_BYTES:] + chunk).split(b"\n")
                    for line in lines:
                        if line.startswith(b"data:") and "id" in (event := json.loads(line[5:])):
                            self._take(event)
        except Exception as failure:
            return _as_problem(failure)
        return Problem("down")

    def _take(self, event: Mapping[str, Any]) -> None:
        item = Item(**{name: event[name] for name in Item.__dataclass_fields__ if name in event})
        self._open[item.id] = asyncio.create_task(self._see_through(item))

    async def _see_through(self, item: Item) -> None:
        ends = time.monotonic() + (float("inf") if item.seconds is None else item.seconds)
        outcome: Outcome | None = "busy" if len(self._open) > MAX_OPEN_ITEMS else None
        try:
            try:
                async with asyncio.timeout(item.seconds and item.seconds - TIME_TO_REPORT):
                    outcome = outcome or await self._bot.deliver(item)
            except Exception as error:
                self._bot.warn(f"maidlink: a {item.kind} for {item.chat} failed ({type(error).__name__})")
            while not await self._report(item, outcome, CALL_TIMEOUT) and time.monotonic() < ends:
                await asyncio.sleep(RETRY_AFTER)
        except asyncio.CancelledError:  # The plugin is being switched off, and a player may be waiting.
            await self._report(item, outcome, TIME_TO_REPORT)
            raise
        finally:
            self._open.pop(item.id, None)

    async def _report(self, item: Item, outcome: Outcome | None, wait: float) -> bool:
        """Gives false if it is worth another try."""
        body = {"outcome": outcome or ("unknown" if item.may_be_shown else "failed"), "text": item.answer}
        try:
            await self._request("POST", ["outbox", str(item.id)], body, wait, {})
        except Problem as problem:
            if problem.kind in _PASSING:
                return False
            self._run = secrets.token_hex(8)  # Or it would pass for lost on its way, and be shown again.
        return True


@functools.lru_cache(2)  # Making one takes a while, and would block the bot on every request.
def _trust_in(certificate: str) -> Any:
    if not certificate:
        return httpx.create_ssl_context()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False  # Only the daemon has its key, whatever address or tunnel leads there.
    try:
        # As DER, since a form's field of one line loses the breaks that PEM needs.
        context.load_verify_locations(
            cadata=b"".join(map(ssl.PEM_cert_to_DER_cert, _PEM.findall(certificate)))
        )
    except (ValueError, ssl.SSLError):
        raise Problem("certificate") from None
    return context


def _given(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in params.items() if value is not None}


def _refusal(response: Any) -> Problem:
    error = response.json()["error"]
    return Problem(error["data"]["kind"], error["message"], error["data"])


def _as_problem(failure: BaseException, acts: bool = False) -> Problem:
    if isinstance(failure, Problem):
        return Problem(failure.kind, str(failure), failure.data)
    cause: BaseException | None = failure
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return Problem("certificate")
    return Problem("lost" if acts and not isinstance(failure, _NEVER_SENT) else "down")


_MARKUP = re.compile(
    r"[@<]"  # Every platform's mentions; AstrBot's and Nekro's tags; Nekro's separator of messages.
    r"|(?<=[\[【])\s*i(?=d\s*[=:：])"  # Nekro mends "[id:all]" into a mention.
    r"|(?<=CQ)\s*:"  # It does the same for a CQ code, even one without brackets.
    r"|\[(?=SANDBOX_RUN_ENDS)",  # In a script's output, this says how the script ended.
    re.IGNORECASE,
)
_FULL_WIDTH = {"@": "＠", "<": "＜", ":": "：", "[": "［"}


def inert(text: str) -> str:
    """Replace what could start markup, in a chat or a prompt, with its full-width form.

    People read it the same, and the daemon ignores width, so a name that was changed still finds its maid.
    Use it on a whole message, since two harmless parts can add up to markup. The daemon has already taken out
    the characters that nobody sees.
    """
    return _MARKUP.sub(lambda match: _FULL_WIDTH.get(match[0][-1], "ｉ"), text)
