"""Who wrote a message, and `/maid` as people type it."""

import re
import unicodedata
from typing import Any

from astrbot.api.event import filter
from astrbot.api.message_components import At, Plain

from ..client import MENTION

MENTIONS = "maidlink_mentions"
# "/maids" and "/maiden" begin a question to the model. "/maidlink" is the game's command in the wrong place.
_WORD = re.compile(r"\s*[mｍ][aａ][iｉ][dｄ](?:link)?(?!s(?![a-z])|en)", re.IGNORECASE)


def sender_of(event: Any) -> dict[str, Any]:
    """Whose rights a message has. A name in a chat proves nothing."""
    return {"account": _account(event, event.get_sender_id()), "private": event.is_private_chat()}


def _account(event: Any, id: object) -> str:
    return f"{event.get_platform_name()}:{id}"


class MendCommand(filter.CustomFilter):
    """Rewrites the message for AstrBot's own filter of commands, which comes next and keeps its say."""

    def filter(self, event: Any, cfg: Any) -> bool:
        text, mentions = "", []
        for part in event.get_messages():
            if isinstance(part, Plain):
                text += part.text.replace(MENTION, "")
            elif isinstance(part, At) and str(part.qq) not in (event.get_self_id(), "qq_official"):
                text += f" {MENTION} "
                mentions.append({"account": _account(event, part.qq), "nickname": part.name or ""})
        text = text.strip()
        starts = [
            len(each) for each in cfg["wake_prefix"] if each and _narrow(text[: len(each)]) == _narrow(each)
        ]
        if event.is_at_or_wake_command and text.startswith("maid "):  # It then needs no prefix.
            starts.append(0)
        if word := next((found for start in starts if (found := _WORD.match(text, start))), None):
            event.message_str, event.is_at_or_wake_command = f"maid {text[word.end() :]}", True
            event.set_extra(MENTIONS, mentions)
        return False


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
