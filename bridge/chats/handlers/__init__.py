"""The code of the methods that bind a chat, make its turn, and speak for it."""
