"""All that a bot's plugin does without knowing its framework. It needs only asyncio and httpx.

The installer (bridge/app/setup/plugin_files.py) copies this package into each plugin as `kit/`, and turns
the glue's `from ..kit` into `from .kit`. The glue does four things:

1. It subclasses `Bot`, which is all that the kit asks of a framework: settings, a store, a log, posting an
   alert, and having the model answer a `Line` or write a `Greeting`. It then makes one `Kit(bot)`.
2. It awaits `kit.start()` when the plugin is switched on, and `kit.stop()` when it is switched off. In
   between, the kit follows the journal and calls the `Bot`. After `stop` it has no task left.
3. It registers each of `COMMANDS`, and replies with the text of `await run_command(kit, name, sender, line)`.
4. It gives its model the state and the tools in its own way. `kit.daemon.ask` reads and `kit.daemon.command`
   acts; both raise only `Problem`. `await kit.pairing.player_of(platform, account)` says who is speaking,
   and `inert` makes a text safe for a chat or a prompt. What the kit hands over is inert already.

The daemon decides which maid is meant and who may do what. The kit passes it the chat and the player.
"""

from .bot import Bot, Greeting, Line, Sender, Settings
from .command_table import COMMANDS, Reply, run_command
from .daemon import Problem, reference
from .kit import Kit
from .text import inert, plain

__all__ = [
    "COMMANDS",
    "Bot",
    "Greeting",
    "Kit",
    "Line",
    "Problem",
    "Reply",
    "Sender",
    "Settings",
    "inert",
    "plain",
    "reference",
    "run_command",
]
