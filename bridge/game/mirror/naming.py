"""A dedicated server calls a maid without a name tag by a translation key. The mirror holds words instead."""

from attrs import evolve

from bridge.base.text import keys_as_words
from protocol.messages import Delta, FromMod, Maid, Snapshot


def named(maid: Maid) -> Maid:
    """The key becomes an alias, so that it still finds her."""
    name = keys_as_words(maid.name)
    return maid if name == maid.name else evolve(maid, name=name, aliases=(*maid.aliases, maid.name))


def with_names(message: FromMod) -> FromMod:
    if type(message) is Delta and message.add:
        return evolve(message, add={uuid: named(maid) for uuid, maid in message.add.items()})
    if type(message) is Snapshot:
        return evolve(message, maids={uuid: named(maid) for uuid, maid in message.maids.items()})
    return message
