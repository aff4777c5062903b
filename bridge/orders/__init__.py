"""Orders for later. `book` keeps them, `triggers` makes them due, and `runner` sends them and tells of it."""
