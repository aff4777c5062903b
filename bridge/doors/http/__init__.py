"""The HTTP door. Nothing here is imported unless the config has `[http]`."""
