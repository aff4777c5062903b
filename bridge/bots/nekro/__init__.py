"""Touhou Little Maid in Nekro Agent, through a maidlink daemon's HTTP API.

`maidlink nekro-plugin` copies this package into Nekro's plugin folder. It runs in Nekro's process, on
asyncio, with only what Nekro has. The daemon decides which maid is meant and who may do what; this
passes it the chat and the player. In a chat, `/maid.help` lists the commands.
"""

# Importing these mounts their hooks, methods and commands.
from . import admin_commands, commands, journal, methods, prompt
from .settings import plugin

__all__ = ["admin_commands", "commands", "journal", "methods", "plugin", "prompt"]
