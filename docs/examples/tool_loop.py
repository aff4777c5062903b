"""Talk to a maid through any OpenAI-compatible endpoint. docs/http.md says how to run it."""

import argparse
import json
import os
import re
import sys
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

SYSTEM = (
    "You are a maid in Minecraft. The <context> and <plugin_runtime_context> blocks in front of a message "
    "are the game's own state, and are authoritative. A 'Data status' line means that the state is old. "
    "After a tool call, report what its result says. Answer briefly, in plain text, in the player's language."
)
SETTINGS = ("MAIDLINK_URL", "MAIDLINK_CLIENT_TOKEN", "OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL")
MAX_ROUNDS = 8
REPLY_WITHIN = 60  # Seconds. After that the game has told the player that nobody answers.
MAX_SPEECH = 500
REMEMBERED = 10  # Messages for each maid.

Json = dict[str, Any]


class Failed(Exception):
    """`refused` says that the server answered with a 4xx, so the request had no effect."""

    def __init__(self, text: str, refused: bool = False) -> None:
        super().__init__(text)
        self.refused = refused


def open_url(url: str, token: str, body: object = None, timeout: float = 120) -> Any:
    token = re.sub(r"(?i)^bearer\s+", "", token.strip())
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    try:
        return urlopen(Request(url, data, headers), timeout=timeout)
    except HTTPError as error:
        said = " ".join(error.read(2000).decode(errors="replace").split())
        raise Failed(f"{url} answered {error.code}: {said}", 400 <= error.code < 500) from None


def request(url: str, token: str, body: object = None) -> Any:
    try:
        with open_url(url, token, body) as reply:
            return json.load(reply)
    except (OSError, HTTPException, ValueError) as error:
        raise Failed(f"no usable answer from {url}: {error}") from None


def maidlink_url(*path: str, **query: object) -> str:
    url = "/".join([os.environ["MAIDLINK_URL"].rstrip("/"), "v1", *(quote(part, safe="") for part in path)])
    given = {name: value for name, value in query.items() if value is not None}
    return f"{url}?{urlencode(given)}" if given else url


def maidlink(*path: str, body: object = None, **query: object) -> Any:
    return request(maidlink_url(*path, **query), os.environ["MAIDLINK_CLIENT_TOKEN"], body)


def complete(messages: list[Json], tools: list[Json]) -> Json:
    url = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
    body = {"model": os.environ["OPENAI_MODEL"], "messages": messages} | ({"tools": tools} if tools else {})
    completion = request(url, os.environ["OPENAI_API_KEY"], body)
    try:
        return dict(completion["choices"][0]["message"])
    except (LookupError, TypeError, ValueError):  # Some providers send their errors with a 200.
        raise Failed(f"{url} gave no message: {json.dumps(completion, ensure_ascii=False)[:2000]}") from None


def run_tool(maid: str, function: Json, chat: str | None, player: str | None) -> str:
    args = function.get("arguments") or {}
    try:
        args = json.loads(args) if isinstance(args, str) else args
        result = maidlink("maids", maid, "tools", function["name"], body=args or {}, chat=chat, player=player)
    except ValueError as error:
        return f"Not sent: the arguments are not JSON ({error})."
    except Failed as error:
        if error.refused:
            return f"Not sent: {error}"
        return f"The call failed ({error}). Check her state before you claim anything."
    return f"{result['code']}: {result['text']}"


def answer(
    maid: str,
    message: str,
    chat: str | None = None,
    player: str | None = None,
    earlier: Iterable[Json] = (),
    deadline: float = float("inf"),
) -> str:
    """With `chat` and `player`, the model's tool calls have only their rights."""
    turn = maidlink(
        "chats", chat or "example", "turn", body={"message": message, "maid": maid, "player": player}
    )
    messages = [{"role": "system", "content": SYSTEM}, *earlier, {"role": "user", "content": turn["text"]}]
    tools = [
        {"type": "function", "function": {key: tool[key] for key in ("name", "description", "parameters")}}
        for tool in maidlink("maids", maid, "tools", portable="true")
    ]
    for _ in range(MAX_ROUNDS):
        messages.append(reply := complete(messages, tools))
        if time.time() > deadline:
            raise Failed("the model took so long that the player has stopped waiting")
        if not reply.get("tool_calls"):
            return re.sub(r"(?s)<think>.*?</think>", "", str(reply.get("content") or "")).strip()
        for call in reply["tool_calls"]:
            text = run_tool(maid, call["function"], chat, player)
            messages.append({"role": "tool", "tool_call_id": call.get("id"), "content": text})
    return f"(The model was still calling tools after {MAX_ROUNDS} rounds.)"


def entries(chat: str, after: int) -> Iterator[Json]:
    """The chat's lines, with no gap and no repeat when the stream breaks."""
    while True:
        url = maidlink_url("history", "stream", chat=chat, kinds="chat", after=after)
        try:
            # The daemon writes at least every 15 s.
            with open_url(url, os.environ["MAIDLINK_CLIENT_TOKEN"], timeout=45) as stream:
                for line in stream:
                    if line.startswith(b"data:") and "id" in (entry := json.loads(line[5:])):
                        after = entry["id"]
                        yield entry
        except (Failed, OSError, HTTPException, ValueError) as error:
            if isinstance(error, Failed) and error.refused:
                raise
            report(f"The stream broke, and will be resumed: {error}")
        time.sleep(2)


def follow(chat: str) -> None:
    """Answer in the game what players say to the maids whose voice this chat has."""
    if not any(binding["voice"] for binding in maidlink("chats", chat, "maids")):
        raise Failed(f"this client's chat {chat} has no maid's voice; bind it with voice: true")
    memory: dict[str, deque[Json]] = defaultdict(lambda: deque(maxlen=REMEMBERED))
    newest = maidlink("history", chat=chat, limit=1)["newest"]
    report(f"Following {chat}.")
    for entry in entries(chat, newest):
        deadline = entry["time"] + REPLY_WITHIN
        if entry["kind"] != "chat" or time.time() > deadline:  # Answering `said` could start a loop.
            continue
        maid, line, player = (
            f"{entry['server']}/{entry['maid']}",
            entry["data"]["text"],
            entry["data"]["player"],
        )
        try:
            text = answer(maid, line, chat, player, memory[maid], deadline)[:MAX_SPEECH] or "…"
            result = maidlink("say", body={"text": text, "reply_to": entry["id"], "chat": chat})
        except Failed as error:
            report(f"{entry['text']} -> no answer: {error}")
            continue
        memory[maid] += [{"role": "user", "content": line}, {"role": "assistant", "content": text}]
        report(f"{entry['text']} -> {text} ({result['code']}: {result['text']})")


def report(text: str) -> None:
    print("".join(char if char.isprintable() else " " for char in text), file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maid", nargs="?")
    parser.add_argument("message", nargs="?")
    parser.add_argument("--chat", help="send the one message in this chat, with its rights")
    parser.add_argument("--follow", metavar="CHAT", help="answer players in the game, until Ctrl-C")
    args = parser.parse_args()
    if args.maid if args.follow else args.message is None:
        parser.error("give a maid and a message, or --follow CHAT")
    if missing := [name for name in SETTINGS if name not in os.environ]:
        parser.error(f"set {', '.join(missing)} in the environment")
    try:
        if args.follow:
            follow(args.follow)
        else:
            print(answer(args.maid, args.message, args.chat))
    except Failed as error:
        report(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
