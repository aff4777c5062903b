"""The MCP door: `tools` asks the daemon, `server` gives that to the SDK, and `stdio` and `http` carry it."""

HOW_TO_INSTALL = (
    "MCP needs the extra [mcp]. In maidlink's source folder, with the pip of its environment, "
    'run: pip install ".[mcp]"'
)
