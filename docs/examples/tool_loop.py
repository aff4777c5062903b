"""Talk to a maid through any OpenAI-compatible endpoint. docs/http.md says how to run it."""

import json
import os
import re
import sys
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

SYSTEM = (
    "You are a maid in Minecraft. The <context> and <plugin_runtime_context> blocks in front of a message "
    "are the game's own state, and are authoritative. A 'Data status' line means that the state is old. "
    "After a tool call, report what its result says."
)
MAX_ROUNDS = 8


def request(url: str, token: str, body: object = None) -> Any:
    token = re.sub(r"(?i)^bearer\s+", "", token.strip())
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with urlopen(
        Request(url, None if body is None else json.dumps(body).encode(), headers), timeout=120
    ) as reply:
        return json.load(reply)


def maidlink(*path: str, body: object = None) -> Any:
    url = "/".join([os.environ["MAIDLINK_URL"], "v1", *(quote(part, safe="") for part in path)])
    return request(url, os.environ["MAIDLINK_CLIENT_TOKEN"], body)


def run_tool(maid: str, name: str, arguments: str) -> str:
    try:
        result = maidlink("maids", maid, "tools", name, body=json.loads(arguments or "{}"))
    except (ValueError, OSError) as error:
        return f"The call failed ({error}). Check her state before you claim anything."
    return f"{result['code']}: {result['text']}"


def answer(maid: str, message: str) -> str:
    turn = maidlink("chats", "example", "turn", body={"message": message, "maid": maid})
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": turn["text"]}]
    tools = [{"type": "function", "function": tool} for tool in maidlink("maids", maid, "tools")]
    for _ in range(MAX_ROUNDS):
        body = {"model": os.environ["OPENAI_MODEL"], "messages": messages, "tools": tools}
        completion = request(
            f"{os.environ['OPENAI_BASE_URL']}/chat/completions", os.environ["OPENAI_API_KEY"], body
        )
        messages.append(reply := completion["choices"][0]["message"])
        if not reply.get("tool_calls"):
            return str(reply["content"])
        for call in reply["tool_calls"]:
            text = run_tool(maid, call["function"]["name"], call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    return f"(The model was still calling tools after {MAX_ROUNDS} rounds.)"


if __name__ == "__main__":
    print(answer(*sys.argv[1:]))
