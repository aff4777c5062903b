"""Websockets as the daemon, the simulator and `check` all use them. It knows no dialect."""
