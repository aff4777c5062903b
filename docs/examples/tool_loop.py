"""Talk to a maid through any OpenAI-compatible endpoint. docs/api/http.md says how to run it."""

import argparse
import json
import os
import re
import sys
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx

SYSTEM = (
    "You are a maid in Minecraft. The <context> and <plugin_runtime_context> blocks in front of a message "
    "are the game's own state, and are authoritative. A 'Data status' line means that the state is old. "
    "After a tool call, report what its result says. Answer briefly, in plain text, in the player's language."
)
SETTINGS = ("MAIDLINK_URL", "MAIDLINK_CLIENT_TOKEN", "OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL")
MAX_ROUNDS = 8
REPLY_WITHIN = 60  # Seconds. After that the game has told the player that nobody answers.
MAX_SPEECH = 500
REMEMBERED = 10  # Messages for each player and maid.
CALL_AS_TEXT = re.compile(r"<tool_call>|<function_calls>|<[|｜]+ ?(DSML|tool)")

Json = dict[str, Any]


class Failed(Exception):
    """`status` is the server's, or 0 if it gave no usable answer."""

    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status


def client(url: str, token: str, use_proxy: bool) -> httpx.Client:
    token = re.sub(r"(?i)^bearer\s+", "", token.strip())
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=use_proxy)


def maidlink_client() -> httpx.Client:
    """The daemon's token never goes to a proxy that the environment names."""
    return client(os.environ["MAIDLINK_URL"], os.environ["MAIDLINK_CLIENT_TOKEN"], use_proxy=False)


def provider_client() -> httpx.Client:
    """People paste the bare host, the base or the whole URL."""
    url = httpx.URL(os.environ["OPENAI_BASE_URL"])
    path = url.path.rstrip("/").removesuffix("/chat/completions") if url.path != "/" else "/v1"
    is_local = url.host in ("localhost", "::1") or url.host.startswith("127.")
    return client(str(url.copy_with(path=path + "/")), os.environ["OPENAI_API_KEY"], use_proxy=not is_local)


def request(http: httpx.Client, path: str, body: object, deadline: float, **query: Any) -> Any:
    """A provider may send blank lines for minutes, so the time is checked at each piece of the reply."""
    verb, data = "GET" if body is None else "POST", b""
    query = {name: value for name, value in query.items() if value is not None}
    try:
        with (
            http,
            http.stream(verb, path, json=body, params=query, timeout=max(deadline - time.time(), 1)) as reply,
        ):
            for piece in reply.iter_bytes():
                data += piece
                if time.time() > deadline:
                    raise Failed(f"{reply.url} took too long")
        if not reply.is_success:
            said = " ".join(data[:2000].decode(errors="replace").split())
            raise Failed(f"{reply.url} answered {reply.status_code}: {said}", reply.status_code)
        return json.loads(data)
    except (httpx.HTTPError, ValueError) as error:
        raise Failed(f"no usable answer from {http.base_url}: {error!r}") from None


def maidlink(*path: str, body: object = None, **query: Any) -> Any:
    quoted = "/".join(quote(part, safe="") for part in path)
    return request(maidlink_client(), f"v1/{quoted}", body, time.time() + 70, **query)


def complete(messages: list[Json], tools: list[Json], deadline: float) -> Json:
    """Some providers refuse any other field, and some send their errors with a 200."""
    body = {"model": os.environ["OPENAI_MODEL"], "messages": messages} | ({"tools": tools} if tools else {})
    completion = request(provider_client(), "chat/completions", body, deadline)
    try:
        message, why = (
            dict(completion["choices"][0]["message"]),
            completion["choices"][0].get("finish_reason"),
        )
    except (LookupError, TypeError, ValueError):
        raise Failed(
            f"the model gave no message: {json.dumps(completion, ensure_ascii=False)[:2000]}"
        ) from None
    if why == "length" and message.get("tool_calls"):
        raise Failed("the model was cut off in the middle of a tool call")
    if any("reasoning_content" in each for each in [*messages, message]):  # Then it is wanted on them all.
        for each in [*messages, message]:
            if each.get("role") == "assistant":
                each.setdefault("reasoning_content", "")
    return message


def run_tool(function: Json, defaults: Json, asker: Json) -> str:
    """The daemon words the outcome, and a refusal too."""
    args, function["arguments"] = function.get("arguments"), "{}"  # Broken ones must not be echoed.
    try:
        for _ in range(2):  # Some models encode them twice.
            args = json.loads(args) if args and isinstance(args, str) else args
        function["arguments"] = json.dumps(args or {}, ensure_ascii=False)
        body = {"tool": function["name"], "args": defaults | dict(args or {})} | asker
        return str(maidlink("model", "calls", body=body)["text"])
    except (TypeError, ValueError) as error:
        return f"Not sent: the arguments are not a JSON object ({error})."
    except Failed as error:
        if 400 <= error.status < 500:
            return f"Not sent: {error}"
        return f"The call failed ({error}). Check her state before you claim anything."


def as_speech(reply: Json) -> Json:
    """The last message of a run, as it is spoken and remembered. DeepSeek wants its reasoning back."""
    content = reply.get("content") or ""
    if isinstance(content, list):  # Of parts, among which may be the model's thinking.
        content = "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    text = content.rpartition("</think>")[2].partition("<think>")[0].strip()
    if not text or CALL_AS_TEXT.search(text):
        raise Failed("the model gave no words, or wrote a tool call as text")
    reasoning = {key: reply[key] or "" for key in ("reasoning_content",) if key in reply}
    return {"role": "assistant", "content": text[:MAX_SPEECH]} | reasoning


def answer(maid: str, message: str, asker: Json, earlier: Iterable[Json] = (), deadline: float = 0) -> Json:
    """`asker` may have `chat`, `player` and `private`. The model then has only those rights."""
    deadline = deadline or time.time() + 5 * REPLY_WITHIN
    turn = {"message": message, "maid": maid} | asker
    text = maidlink("chats", turn.pop("chat", None) or "example", "turn", body=turn)["text"]
    messages = [{"role": "system", "content": SYSTEM}, *earlier, {"role": "user", "content": text}]
    offered = maidlink("model", "tools", brief="true", **asker)
    tools = [
        {"type": "function", "function": {key: tool[key] for key in ("name", "description", "parameters")}}
        for tool in offered
    ]
    about_one = {tool["name"] for tool in offered if "maid" in tool["parameters"].get("properties", ())}
    for round in range(MAX_ROUNDS):
        messages.append(
            reply := complete(messages, tools, deadline)
        )  # Whole, with the keys that we do not know.
        if not reply.get("tool_calls"):
            return as_speech(reply)
        for number, call in enumerate(reply["tool_calls"]):
            call["id"] = call.get("id") or f"call_{round}_{number}"
            defaults = {"maid": maid} if call["function"].get("name") in about_one else {}
            text = run_tool(call["function"], defaults, asker)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    raise Failed(f"the model was still calling tools after {MAX_ROUNDS} rounds")


def entries(chat: str, after: int) -> Iterator[Json]:
    """The chat's lines, with no gap and no repeat when the stream breaks."""
    while True:
        query: Json = {"chat": chat, "kinds": "chat", "after": after}
        try:  # The daemon writes at least every 15 s.
            with (
                maidlink_client() as http,
                http.stream("GET", "v1/history/stream", params=query, timeout=45) as stream,
            ):
                if stream.status_code in (400, 401, 403, 404):  # Asking again would not help.
                    raise Failed(f"the stream was refused: {stream.read().decode(errors='replace')}")
                pending = b""  # Bytes, since httpx's lines also end at characters that a name may hold.
                for piece in stream.raise_for_status().iter_bytes():
                    *lines, pending = (pending + piece).split(b"\n")
                    for line in lines:
                        if line.startswith(b"data:") and "id" in (entry := json.loads(line[5:])):
                            after = entry["id"]
                            yield entry
        except (httpx.HTTPError, ValueError) as error:
            report(f"The stream broke, and will be resumed: {error}")
        time.sleep(2)


def follow(chat: str) -> None:
    """Answer in the game what players say to the maids whose voice this chat has."""
    if not any(binding["voice"] for binding in maidlink("chats", chat, "maids")):
        raise Failed(f"this client's chat {chat} has no maid's voice; bind it with voice: true")
    memory: dict[tuple[str, str], deque[Json]] = defaultdict(lambda: deque(maxlen=REMEMBERED))
    newest = maidlink("history", chat=chat, limit=1)["newest"]
    report(f"Following {chat}.")
    for entry in entries(chat, newest):
        deadline = entry["time"] + REPLY_WITHIN
        if entry["kind"] != "chat" or time.time() > deadline:  # Answering `said` could start a loop.
            continue
        maid, line = f"{entry['server']}/{entry['maid']}", entry["data"]["text"]
        to_that_line, player = {"reply_to": entry["id"], "chat": chat}, entry["data"]["player"]
        # Only he reads the answer, so it runs in a conversation of his own, and reaches only his maids.
        asker = {"chat": f"{chat}:{player}", "player": player, "private": True}
        earlier = memory[player, entry["first_id"]]
        try:
            reply = answer(maid, line, asker, earlier, deadline)
            result = maidlink("say", body={"text": reply["content"]} | to_that_line)
        except Failed as error:
            report(f"{entry['text']} -> no answer: {error}")
            with suppress(Failed):  # So that the player does not wait for a minute.
                maidlink("decline", body={"reason": "failed"} | to_that_line)
            continue
        earlier += [{"role": "user", "content": line}, reply]
        report(f"{entry['text']} -> {reply['content']} ({result['code']}: {result['text']})")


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
            print(answer(args.maid, args.message, {"chat": args.chat})["content"])
    except Failed as error:
        report(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
