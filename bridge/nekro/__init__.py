"""Holds the plugin that runs inside Nekro Agent. `maidlink nekro-plugin` copies it there."""
