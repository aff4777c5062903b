"""`maidlink setup`: finds the game, gives it our jar, and writes both configs.

`folders` finds where the game is, and `descriptors` what its mods are. `game` makes the changes, all of which
`undo` can take back, and `words` holds what is said, in English and Chinese. `bots` sets a bot up, with
what `bot_files` knows of each and the plugin that `plugin_files` copies.
"""
