"""The plugin, and the settings that Nekro's web UI shows for it."""

from typing import Any

from nekro_agent.api.plugin import ConfigBase, ExtraField, NekroPlugin
from pydantic import Field

from ..client import RELEASE

# Nekro files the settings and the store under author and module_name, so those two must never change.
plugin = NekroPlugin(
    name="maidlink",
    module_name="maidlink",
    description="车万女仆：查看、指挥女仆，和她说话 / Read, command and talk to Touhou Little Maid maids",
    version=RELEASE,
    author="maidlink",
    url="",
    allow_sleep=False,
)


# No constraints here: Nekro saves a value that breaks one, and the plugin then fails to load.
@plugin.mount_config()
class Settings(ConfigBase):
    URL: str = Field(default="http://host.docker.internal:8766", title="maidlink 地址 / URL")
    TOKEN: str = Field(
        default="", title="令牌 / Token", json_schema_extra=ExtraField(is_secret=True).model_dump()
    )
    CERTIFICATE: str = Field(default="", title="证书，由 maidlink setup 填写 / Certificate (PEM), from setup")
    LANGUAGE: str = Field(default="zh", title="回复语言 / Language of replies", description="zh, en")
    PLAYERS: dict[str, str] = Field(
        default={},
        title="账号对应的玩家 / Chat accounts to players",
        description="QQ 号 → 玩家名或 UUID / account (or adapter:account) → player's name or UUID",
    )
    OWNER_COMMANDS: bool = Field(
        default=True,
        title="主人可以让模型指挥自己的女仆 / Owners may have the model command their maids",
        description="当触发回复的消息全部来自他时 / In a read group, when he alone triggered the run",
    )
    BIND_ON_PAIR: bool = Field(
        default=True,
        title="配对时绑定该玩家的女仆 / Pairing binds the player's maids",
        description="只读地绑定到他配对时所在的聊天 / For reading, to the chat in which he pairs",
    )
    INJECT_TIMEOUT: float = Field(default=1.5, title="读取状态的时限（秒） / Seconds to wait for the state")


def settings() -> Any:
    return plugin.get_config(Settings)  # On each use: the web UI changes it in place.
