"""`maidlink check`: says what works at a game's endpoint. It changes nothing in the game."""
