"""A key that is unknown is ignored, unless it may have said which maid is meant."""

from collections.abc import Mapping

from bridge.errors import Invalid
from bridge.maids.caller import Caller
from bridge.maids.chooser import Choice
from bridge.maids.players import Players
from bridge.text import inline, listed

MAX_VALUES = 100


def check_ignored_keys(
    players: Players, caller: Caller, choice: Choice, ignored: Mapping[str, object], *, command: bool
) -> None:
    """Raise if the call could have meant another maid. A read may go on where it only has namesakes."""
    for key, value in ignored.items():
        for each in value[:MAX_VALUES] if isinstance(value, list) else [value]:
            if isinstance(each, str) and players.names_another(caller, each, choice.her.maid):
                raise Invalid(
                    f"Not sent: the argument {inline(key, 80)} is unknown, and names a player who does not "
                    f"own {inline(choice.her.summary()['name'], 60)}. Give her owner in the argument owner.",
                    argument="owner",
                    choices=[],
                )
    if ignored and command and choice.among_several:
        raise Invalid(
            f"Not sent: the argument {listed(ignored, 5)} is unknown, and may name a maid. "
            "Say which maid is meant, in the argument maid, and whose she is, in owner.",
            argument="maid",
            choices=[],
        )
