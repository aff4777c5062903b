"""maidlink. Only `bridge.plugins` is public Python; docs/architecture.md maps the rest."""

__version__ = "0.3.0"
