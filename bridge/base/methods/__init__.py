"""Every method, declared once. Its checks, `help`, its subcommand, its routes and OpenAPI come from here.

To add one, declare it and its result in the module of its subject, write its handler in `bridge/handlers/`,
and list that in `bridge/handlers/dispatch.py`. The OpenAPI document's schemas have the results' names.
"""

# ruff: noqa: F403
from bridge.base.methods.bots import *
from bridge.base.methods.calls import *
from bridge.base.methods.chats import *
from bridge.base.methods.daemon import *
from bridge.base.methods.declare import MAX_NAME as MAX_NAME
from bridge.base.methods.declare import METHODS as METHODS
from bridge.base.methods.journal import *
from bridge.base.methods.maids import *
from bridge.base.methods.params import *
from bridge.base.methods.streams import *
