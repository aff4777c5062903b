"""Both sides of `maidlink.v1`, with no I/O and no clock. docs/protocol.md is the specification.

The mod's side is `publisher` and `commands`; the daemon's is `receiver`. `codec` serves both.
"""
