"""The settings with which MCP hosts start `g6 mcp`."""
