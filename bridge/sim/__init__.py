"""A small game behind the real protocols. It knows nothing of the daemon."""
