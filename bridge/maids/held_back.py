"""What a reader is told in place of the facts that he may not see."""

from collections.abc import Iterable

_NOTES = {
    "places": (
        "Places are held back here. Her owner gets them in a private chat, "
        "or shares them with this chat by /maid share on."
    ),
    "talk": "Talk in the game and her persona are held back here. Only her owner gets them, in private.",
}


def held_back_note(classes: Iterable[str]) -> str:
    return " ".join(_NOTES[each] for each in sorted(set(classes)))
