"""The way to a game, and the mirror of what it has said."""
