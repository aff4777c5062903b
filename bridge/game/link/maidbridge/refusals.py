"""MaidBridge's errors. They have no code, only a text, which is mostly Chinese."""

from bridge.base.text import one_line

NO_SUCH_MAID = "未找到女仆"
NO_REASON = "未知错误"
NO_SUCH_TURN = "没有待处理的外部女仆轮次"
EXPOSURE_OFF = "Maid API 暴露未启用"
API_IS_OFF = (
    "MaidBridge's API is switched off; set enableMaidApiExposure = true in config/maidbridge-common.toml"
)
COMMANDS_ARE_OFF = (
    "commands are switched off; set enableMaidApiActions = true in config/maidbridge-common.toml"
)
AGENT_MODE_IS_OFF = (
    'maids can neither hear nor speak; set maidAgentTurnMode = "external_agent" in '
    "config/maidbridge-common.toml, which silences the game's own AI for every maid"
)
MESSAGE_BRIDGE_IS_OFF = (
    "maids cannot speak unasked; set enableMaidMessageBridge = true in config/maidbridge-common.toml"
)
_SCHEDULE_CLASS = "com.github.tartaricacid.touhoulittlemaid.entity.ai.brain.MaidSchedule"

# How the text starts, or (with * in front) ends -> its meaning. The mod gives these before it acts.
_BEFORE_ACTING = {
    "数据帧之前必须先完成": "the handshake is missing",
    "不支持的 MaidBridge 入站帧类型": "this version of MaidBridge does not know the request",
    "不支持的 MaidBridge 协议": "this version of MaidBridge speaks another protocol",
    "maid.uuid 不是有效 UUID": "the maid's id is not a UUID",
    "女仆动作布尔字段无效": "the action needs true or false",
    "女仆动作缺少必要字段": "a required field is missing",
    "client 角色不允许": "this client's role may not send that",
    EXPOSURE_OFF: API_IS_OFF,
    "未找到女仆工具": "the game has no such tool",
    NO_SUCH_MAID: "the maid is not loaded",
    "无效 maid_uuid": "the maid's id is not a UUID",
    "未知女仆上下文分类": "the game has no such category",
    "未知女仆上下文键": "that category has no such key",
    "未知注册表类型": "the game has no such registry",
    "未知 task_id": "the game has no such task",
    "不支持的女仆动作类型": "the game has no such action",
    "解析女仆工具参数失败": "the tool cannot read its arguments",
    "女仆操作队列已满": "too many commands are waiting for this maid",
    f"No enum constant {_SCHEDULE_CLASS}.": "the game has no such schedule",
    NO_SUCH_TURN: "the game no longer waits for an answer to that line",
    "已有另一个活动 agent": "another program holds her chat",
    "maid.agent.turn.complete 需要当前活动": "another connection has taken over her chat",
    "女仆消息桥接未启用": MESSAGE_BRIDGE_IS_OFF,
    "女仆主人不是在线服务端玩家": AGENT_MODE_IS_OFF,
    "外部女仆 agent 轮次被拒绝": "too many lines are waiting; raise maxPendingMaidAgentTurns",
    "* 超过 maxInboundBridgeTextCharacters": "the text is too long; raise maxInboundBridgeTextCharacters",
    f"*：{NO_SUCH_MAID}": "the maid is not loaded",
    "*女仆不处于存活状态": "the maid is dying",
    "*maid_action 已禁用": COMMANDS_ARE_OFF,
    "*maid_tool 已禁用": COMMANDS_ARE_OFF,
    "* 必须是非空字符串": "a required field is missing",
    "* 必须是数组": "a field must be an array",
    "* 必须是对象": "a field must be an object",
}
# These, like any text that is not listed, can come after the change was made.
_AT_ANY_TIME = {
    NO_REASON: "an error with no reason given; an untamed maid causes it",
    "MaidBridge 帧超过": "the reply is too large; raise maxBridgeMessageBytes",
    "女仆动作整数字段无效": "the action needs a whole number",
    "Minecraft 服务器不可用": "the game server is going down",
}


class Refusal(Exception):
    """A request was answered with `bridge.error`. `str` gives it with its meaning in English."""

    def __init__(self, text: str) -> None:
        self.text = text
        harmless = _meaning(text, _BEFORE_ACTING)
        self.nothing_happened = harmless is not None
        meaning = harmless or _meaning(text, _AT_ANY_TIME) or "an error in the game"
        super().__init__(f"{meaning} (MaidBridge says: {one_line(text, 300)})")


class BadReply(Exception):
    """A request got no reply that can be used."""


def _meaning(text: str, meanings: dict[str, str]) -> str | None:
    for mark, meaning in meanings.items():
        if text.endswith(mark[1:]) if mark[0] == "*" else text.startswith(mark):
            return meaning
    return None
