"""The daemon's life, `setup`, `check`, and the command line."""
