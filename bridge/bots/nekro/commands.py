"""Passes typed commands on to the daemon: any `/maid NAME …`, and `/maid.NAME …` for the names below."""

import re
from typing import Annotated, Any

from nekro_agent.api.plugin import Arg, CmdCtl, CommandExecutionContext
from nekro_agent.models.db_chat_channel import DBChatChannel
from nonebot.matcher import current_event

from ..client import MENTION
from .bot import QQ, client, is_banned, prefix_on
from .settings import plugin

NAMES = (
    "help=帮助 status=状态 where=位置 bag=背包 why=为什么 history=历史 tasks=工作列表 bindings=绑定列表 "
    "task=工作 sit=坐下 follow=跟随 schedule=作息 come=过来 ok=确认 pair=配对 unpair=解除配对 share=公开 "
    "forget=忘记 alerts=提醒 voice=对话 greet=问候 list=列表 bind=绑定 unbind=解绑 report=收获 home=回家"
)
_WRITTEN_MENTION = re.compile(r"\[@id:([^;@\]]+)(?:;nickname:(.*?))?@\]")
Rest = Annotated[str, Arg("参数 / arguments", positional=True, greedy=True)]


async def _reply(context: CommandExecutionContext, line: str) -> str:
    """Nekro runs a command even in a disabled chat, and for a banned user. They get no reply from us."""
    channel = await DBChatChannel.get_channel(chat_key=context.chat_key)
    account, mentions = f"{context.adapter_key}:{context.user_id}", []
    if not channel.is_active or await is_banned(account):
        return ""
    # Only QQ's own event has his name in the group, and tells a mention from text that looks like one.
    event: Any = current_event.get(None) if context.adapter_key == QQ else None
    real = event and {str(each.data["qq"]) for each in event.message["at"]}

    def take(match: re.Match[str]) -> str:
        if event and match[1] not in real:
            return match[0]
        mentions.append({"account": f"{context.adapter_key}:{match[1]}", "nickname": match[2] or match[1]})
        return MENTION

    return await client.chat_command(
        context.chat_key,
        _WRITTEN_MENTION.sub(take, line.replace(MENTION, "")).strip(),
        account=account,
        nickname=(event and event.sender.card) or context.username,
        private=channel.channel_type == "private",
        admin=context.is_super_user,
        mentions=mentions,
        prefix=prefix_on(context.adapter_key),
    )


def _mount(name: str, aliases: list[str], description: str, first_word: str = "") -> None:
    @plugin.mount_command(name=name, aliases=aliases, description=description)
    async def run(context: CommandExecutionContext, line: Rest = "") -> Any:
        return CmdCtl.success(await _reply(context, f"{first_word} {line}"))


_mount("maid", ["maidlink"], "车万女仆 / Touhou Little Maid: maid help")
for _name, _chinese in (each.split("=") for each in NAMES.split()):
    _mount(f"maid.{_name}", [f"maid.{_chinese}", f"maid{_name}", f"maid{_chinese}"], f"女仆{_chinese}", _name)
