"""The code of each method in `bridge.methods`. Importing a module here registers its handlers."""

from bridge.service.handlers import calls, chats, history, maids, speech, status, streams, turns

__all__ = ["calls", "chats", "history", "maids", "speech", "status", "streams", "turns"]
