"""The plugin API, which is maidlink's only public Python. docs/api/plugins.md is the guide."""

from bridge.base.errors import StoreError
from bridge.plugins.plugin import Plugin
from bridge.plugins.views import AgentCtx, Entry, Maid, PluginError

__all__ = ["AgentCtx", "Entry", "Maid", "Plugin", "PluginError", "StoreError"]
