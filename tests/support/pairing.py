"""What a player does in the simulated game with the code that a chat has given him."""

from tests.support.rig import until


async def typed(game, command, *arguments):
    """The daemon's answer to `pair`, `confirm` or `unpair`."""
    game.pairing.answers.clear()
    assert getattr(game.pairing, command)(*arguments) is None
    await until(lambda: game.pairing.answers)
    return game.pairing.answers[-1]


async def pair_in_game(game, player, code):
    assert (await typed(game, "pair", player, code)).outcome == "offer"
    assert (await typed(game, "confirm", player)).outcome == "paired"
