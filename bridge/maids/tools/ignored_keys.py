"""A key that is unknown is ignored, unless it may have said which maid is meant."""

import re
from collections.abc import Mapping

from bridge.base.errors import Invalid
from bridge.base.text import inline, listed
from bridge.game.schemas.choices import loosen
from bridge.game.schemas.conversion import is_blank
from bridge.maids.caller import Caller
from bridge.maids.chooser import Choice, could_mean
from bridge.maids.players import Players

MAX_VALUES = 100
_ABOUT_MAID = re.compile("maid(name|id|uuid)?s?$")


def check_ignored_keys(
    players: Players, caller: Caller, choice: Choice, ignored: Mapping[str, object], *, command: bool
) -> None:
    """Raise if the call could have meant another maid. A read may go on where it only has namesakes."""
    her = choice.her
    for key, value in ignored.items():
        given = value[:MAX_VALUES] if isinstance(value, list) else [value]
        texts = [each for each in given if isinstance(each, str) and not is_blank(each)]
        unknown, name = f"Not sent: the argument {inline(key, 80)} is unknown", inline(her.maid.name, 60)
        if any(players.names_another(caller, each, her.maid) for each in texts):
            problem = f"{unknown}, and names a player who does not own {name}"
            raise Invalid(f"{problem}. Give her owner in the argument owner.", argument="owner", choices=[])
        if texts and _ABOUT_MAID.search(loosen(key)) and not any(could_mean(each, her) for each in texts):
            problem = f"{unknown}, and seems to name another maid than {name}"
            raise Invalid(f"{problem}. Give her in the argument maid.", argument="maid", choices=[])
    if ignored and command and choice.among_several:
        raise Invalid(
            f"Not sent: the argument {listed(ignored, 5)} is unknown, and may name a maid. "
            "Say which maid is meant, in the argument maid, and whose she is, in owner.",
            argument="maid",
            choices=[],
        )
