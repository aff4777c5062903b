"""Touhou Little Maid in Nekro Agent: glue, which `maidlink setup` copies into Nekro's plugin folder."""

# Importing these mounts their hooks, methods and commands.
from . import bot, commands, methods, prompt
from .settings import plugin

__all__ = ["bot", "commands", "methods", "plugin", "prompt"]
