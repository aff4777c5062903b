"""The MCP door: `tools` asks the daemon, `server` gives that to the SDK, and `stdio` and `http` carry it."""

HOW_TO_INSTALL = (
    "MCP needs the extra [mcp]. In maidlink's source folder, "
    'run: uv tool install --reinstall ".[mcp]" (or, in a virtual environment: pip install ".[mcp]")'
)
