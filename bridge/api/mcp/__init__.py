"""The MCP door: `tools` is what it offers, `server` gives that to the SDK, `stdio` and `http` carry it."""

HOW_TO_INSTALL = (
    "MCP needs the extra [mcp]. In maidlink's source folder, with the pip of its environment, "
    'run: pip install ".[mcp]"'
)
