"""maidlink. Only `bridge.plugins` is public Python; docs/contributing/architecture.md maps the rest."""

__version__ = "0.4.0"
