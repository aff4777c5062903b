"""The options with which many commands narrow a list, or a choice among maids."""

import click

chat = click.option("--chat", help="Only this chat's maids.")
owner = click.option("--owner", help="Only this player's maids. Give his name or UUID.")
player = click.option("--player", help="Ask as this player.")
private = click.option(
    "--private", is_flag=True, default=None, help="With --player: only he reads the answer."
)
server = click.option("--server", help="Only this server's.")
