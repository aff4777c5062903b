"""The params and the limits that many methods share."""

from typing import Annotated, ClassVar, TypeVar

from bridge.base.methods.declare import MAX_NAME, About, Method

MAX_REQUEST_BYTES = 1024 * 1024
MIN_TIMEOUT = 0.01
MAX_TIMEOUT = 60.0
MAX_ID = 2**63 - 1

_A_MAID = "Her name or a part of it, or her UUID or the start of it; <server>/ may go in front"
MaidName = Annotated[str, About(_A_MAID)]
MaidOrDefault = Annotated[str, About(f"{_A_MAID}. It may be empty if only one maid can be meant", 0)]
ServerName = Annotated[str, About("A server's name in the config")]
ChatKey = Annotated[str, About("Any key that names a conversation")]
Owner = Annotated[str, About("A player, by name or UUID")]
HerOwner = Annotated[str, About("Her owner, by name or UUID: only his maids can be meant")]
Player = Annotated[str, About("The player who asks, by name or UUID")]
Keys = Annotated[list[str], About("Only these item keys", 0, MAX_NAME)]

R = TypeVar("R")


class Asked(Method[R]):
    """A request that may say for whom it is made. Its caller is believed, as far as its token goes."""

    for_model: ClassVar[bool] = False  # Whether a model has made it, or reads its answer.

    chat: ChatKey | None = None
    player: Player | None = None
    account: Annotated[str, About("In place of player: his paired account, as platform:id")] | None = None
    private: Annotated[bool, About("Only that player reads the answer")] | None = None
    item: Annotated[int, About("The outbox's line or greeting that is being answered", 1, MAX_ID)] | None = (
        None
    )
