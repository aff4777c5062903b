"""The front doors. Each turns its callers into calls of the service, and holds no rule of its own."""
