"""The daemon's end of the debug socket."""

import sys

if sys.platform == "win32":
    from bridge.base.system.loopback_socket import DebugListener, check_still_open, open_debug_listener
else:
    from bridge.base.system.unix_socket import DebugListener, check_still_open, open_debug_listener

__all__ = ["DebugListener", "check_still_open", "open_debug_listener"]
