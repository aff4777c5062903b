"""Touhou Little Maid in Nekro Agent, through a maidlink daemon's HTTP API.

This is only the glue between Nekro and the kit. `maidlink nekro-plugin` copies both into Nekro's plugin
folder. They run in Nekro's process, with only what Nekro has. In a chat, `/maid.help` lists the commands.
"""

# Importing these mounts their hooks, methods and commands.
from . import bot, commands, methods, prompt
from .settings import plugin

__all__ = ["bot", "commands", "methods", "plugin", "prompt"]
