"""`maidlink setup`: finds the game, gives it our jar, and writes both configs.

`folders` finds where the game is, and `descriptors` what its mods are. `game` makes the changes, all of which
`undo` can take back, and `phrases` holds what is said, in English and Chinese. `naming` chooses the server's
name, and `link` makes the mod's config agree with the one that `daemon_config` edits. `certificate` keeps a
link to another machine out of clear. `bots` sets a bot up, with what `bot_files` knows of each and the plugin
that `plugin_files` copies. `ports` finds free ports, and `running` starts, reloads and stops the daemon.
"""
