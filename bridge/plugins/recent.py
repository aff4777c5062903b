"""The name under which a turn carries the journal's news, and `maidlink plugins` lists it. It has no code."""

from bridge.plugins import Plugin

plugin = Plugin(name="Recent events", module_name="recent")
