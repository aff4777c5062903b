"""Plugins that run inside chat bots. They are copied there, so they import nothing of the daemon."""
