"""Both sides of `maidlink.v1`, with no I/O and no clock. docs/contributing/protocol.md is the specification.

The mod's side is `publisher`, `commands` and `events`; the daemon's is `receiver`. `codec` serves both.
"""
