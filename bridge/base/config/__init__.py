"""The config file: `files` reads it, `load` and `table` check it, and `settings` is the result."""
