"""The code of each method in `bridge.methods`. Importing a module here registers its handlers."""

from bridge.service.handlers import calls, chats, maids, status, streams, turns

__all__ = ["calls", "chats", "maids", "status", "streams", "turns"]
