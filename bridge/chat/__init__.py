"""Turns, and a maid's voice in the game."""
