"""The methods for a bot's plugin, and their results."""

from typing import Annotated, Any, Literal, TypedDict

from bridge.base.methods.calls import CallResult
from bridge.base.methods.daemon import BotStatus
from bridge.base.methods.declare import About, Method, Route, Stream
from bridge.base.methods.params import MAX_ID, MAX_REQUEST_BYTES, ChatKey

ItemId = Annotated[int, About("The id of an item of the outbox", 1, MAX_ID)]
AlertMode = Literal["unset", "off", "text", "agent"]
Delivery = Literal["sent", "failed", "unknown", "busy", "off"]


class ChatReply(TypedDict):
    text: str
    failed: bool


class ChatSettingsRow(TypedDict):
    """`kinds` are those that the chat is told of now. The last two fields are its bot's settings."""

    alerts: AlertMode
    kinds: list[str]
    greet: bool | None
    voice_off: bool
    private_of: str | None
    greet_cooldown: float
    greetings_a_day: int


class PostItem(TypedDict):
    """`mentions` are accounts. With `for_model`, the chat's model is to tell it, from that prompt."""

    id: int
    kind: Literal["post"]
    chat: str
    text: str
    mentions: list[str]
    for_model: str | None


class TalkItem(TypedDict):
    """`chat` has her voice. `account` is the player's, if the talk may go on in his private chat."""

    id: int
    kind: Literal["line", "greeting"]
    chat: str
    account: str | None
    player: str
    player_name: str
    maid: str
    name: str
    text: str
    seconds: float


OutboxItem = PostItem | TalkItem


class RetoldResult(TypedDict):
    text: str


class Introduce(Method[BotStatus], name="introduce", routes=[Route("POST", "/v1/bot")], waits=True):
    """Tell the daemon a bot's settings. One that is left out has its default."""

    version: (
        Annotated[str, About("The maidlink release that the plugin is from; another is refused")] | None
    ) = None
    language: Annotated[str, About("en, or zh for Chinese", 0)] | None = None
    prefix: Annotated[str, About("What stands before a command's name, such as '/maid '", 0, 64)] | None = (
        None
    )
    players: Annotated[dict[str, Any], About("From id or platform:id to a player's name or UUID")] | None = (
        None
    )
    bind_on_pair: Annotated[bool, About("Whether pairing binds his maids to the chat")] | None = None
    greet_cooldown: Annotated[float, About("Seconds between two greetings of a player", 0, 10**10)] | None = (
        None
    )
    greetings_a_day: Annotated[int, About("Greetings for each chat in 24 hours", 0, 10**6)] | None = None
    stored: Annotated[dict[str, str], About("The texts that the plugin of 0.3.0 stored")] | None = None


class ChatSettings(
    Method[ChatSettingsRow],
    name="chat_settings",
    routes=[Route("PUT", "/v1/chats/{chat}/settings")],
    waits=True,
):
    """Show a chat's alerts and greetings, after changing what is given."""

    chat: ChatKey
    alerts: Annotated[AlertMode, About("How it is told of events; agent is by its model")] | None = None
    kinds: Annotated[list[str], About("The kinds of its alerts; the default ones if empty", 0, 64)] | None = (
        None
    )
    greet: Annotated[bool, About("Whether a maid greets her owner when he logs in")] | None = None
    voice_off: Annotated[bool, About("Whether pairing must not give it a voice")] | None = None


class Outbox(Stream[OutboxItem], name="outbox", routes=[Route("GET", "/v1/outbox")]):
    """Stream a bot's posts, lines and greetings. Each is given once."""

    notification = "item"

    run: (
        Annotated[str, About("A random name for this run of the bot, so that lost items come again")] | None
    ) = None
    holding: (
        Annotated[list[str], About("The ids that this run has got, and not yet reported", 0, 1000)] | None
    ) = None


class Delivered(
    Method[CallResult], name="delivered", routes=[Route("POST", "/v1/outbox/{id}")], commands=True
):
    """Report what came of an item of the outbox. To repeat a report is harmless."""

    id: ItemId
    outcome: Annotated[Delivery, About("Only a post that failed or met busy is tried again")]
    text: Annotated[str, About("The model's answer to a line or a greeting", 0, MAX_REQUEST_BYTES)] | None = (
        None
    )


class Retold(
    Method[RetoldResult], name="retold", routes=[Route("POST", "/v1/outbox/{id}/retold")], waits=True
):
    """Clean a model's retelling of a post. If nothing is left, give the post's own text."""

    id: ItemId
    text: Annotated[str, About("What the model wrote", 0, MAX_REQUEST_BYTES)]


class ChatCommand(
    Method[ChatReply], name="chat_command", routes=[Route("POST", "/v1/chats/{chat}/command")], commands=True
):
    """Answer a /maid line that somebody has typed in a chat."""

    chat: ChatKey
    line: Annotated[str, About("All after the prefix, as typed, with U+FFFC for each mention", 0, 100_000)]
    account: Annotated[str, About("Who has typed it, as platform:id", 1, 200)]
    nickname: Annotated[str, About("What he is called in this chat", 0)] | None = None
    private: Annotated[bool, About("Only he reads the reply")] | None = None
    admin: Annotated[bool, About("Whether he is an admin of the bot")] | None = None
    mentions: (
        Annotated[list[dict[str, str]], About("The account and nickname of each mention, in order", 0, 100)]
        | None
    ) = None
    prefix: Annotated[str, About("What stands before a command's name in the reply", 1, 64)] | None = None
    language: Annotated[str, About("zh or en", 0, 64)] | None = None
