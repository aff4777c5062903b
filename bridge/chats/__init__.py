"""Which maids a chat is about, what it may do with them, its turns, and its voice in the game."""
