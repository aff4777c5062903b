"""Commands on their way to a game, and what came of them."""
