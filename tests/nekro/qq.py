"""Stands in for NapCat, the QQ client: OneBot 11 over a WebSocket that it opens to Nekro."""

import asyncio
import json
import re
import time
from collections import defaultdict
from itertools import count

from websockets.asyncio.client import connect

BOT, ADMIN, STEVE, ALEX, STRANGER = "90000", "10001", "10010", "10020", "10030"
NICKNAMES = {BOT: "bot", ADMIN: "群主", STEVE: "小王", ALEX: "小李", STRANGER: "路人"}
# How NapCat answers a post. After the last two, QQ has shown it all the same.
REFUSED = {"status": "failed", "retcode": 1200, "data": None, "message": "发送失败", "wording": "发送失败"}
TIMED_OUT = REFUSED | dict.fromkeys(
    ("message", "wording"), "Timeout: NTEvent serviceAndMethod:NodeIKernelMsgService/sendMsg"
)
SILENCE = {}
_ids = count(1)


class QQ:
    def __init__(self, url):
        self._url, self._socket = url, None
        self.shown = defaultdict(list)  # By channel id. A real mention is written as {@NUMBER}.
        self.answers = []  # For the next posts, in place of "ok".

    async def connect(self):
        headers = {"X-Self-ID": BOT}
        self._socket = await connect(self._url, additional_headers=headers, proxy=None, ping_interval=None)
        self._serving = asyncio.create_task(self._serve())

    async def disconnect(self):
        await self._socket.close()
        await self._serving

    async def _serve(self):
        async for frame in self._socket:
            call = json.loads(frame)
            if answer := self._answer(call["action"], call["params"]):
                await self._socket.send(json.dumps(answer | {"echo": call["echo"]}))

    def _answer(self, action, params):
        nickname = NICKNAMES.get(str(params.get("user_id")), "somebody")
        data = {"nickname": nickname, "role": "member", "group_name": "群", "message_id": next(_ids)}
        answer = {"status": "ok", "retcode": 0, "data": data}
        if action.startswith("send_"):
            answer = self.answers.pop(0) if self.answers else answer
            channel = f"group_{params['group_id']}" if "group" in action else f"private_{params['user_id']}"
            if answer is not REFUSED:
                self.shown[channel].append("".join(map(_as_shown, params["message"])))
        return answer

    async def write(self, channel, user, text):
        """`{@NUMBER}` in the text is a real mention."""
        kind, _, number = channel.partition("_")
        segments = [
            {"type": "at", "data": {"qq": part}} if index % 2 else {"type": "text", "data": {"text": part}}
            for index, part in enumerate(re.split(r"\{@(\w+)\}", text))
            if part
        ]
        await self._tell(
            post_type="message",
            message_type=kind,
            sub_type="normal" if kind == "group" else "friend",
            message_id=next(_ids),
            user_id=int(user),
            message=segments,
            raw_message=text,
            font=0,
            sender={"user_id": int(user), "nickname": NICKNAMES[user]},
            **({"group_id": int(number)} if kind == "group" else {}),
        )

    async def poke_the_bot(self, channel, user):
        where = {"group_id": int(channel.partition("_")[2]), "user_id": int(user), "target_id": int(BOT)}
        await self._tell(post_type="notice", notice_type="notify", sub_type="poke", **where)

    async def _tell(self, **event):
        await self._socket.send(json.dumps(event | {"time": int(time.time()), "self_id": int(BOT)}))


def _as_shown(segment):
    return f"{{@{segment['data']['qq']}}}" if segment["type"] == "at" else segment["data"]["text"]
