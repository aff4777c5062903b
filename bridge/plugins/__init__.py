"""The plugin API, which is maidlink's only public Python. docs/plugins.md is the guide."""

from bridge.errors import StoreError
from bridge.plugins.plugin import AgentCtx, Maid, Plugin, PluginError

__all__ = ["AgentCtx", "Maid", "Plugin", "PluginError", "StoreError"]
