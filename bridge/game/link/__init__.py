"""Connections to games. `link` keeps one alive; `native` and `maidbridge` are its dialects."""
