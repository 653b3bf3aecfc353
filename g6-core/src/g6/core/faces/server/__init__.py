"""The MCP face. Importing a module of this package imports the `mcp` SDK."""
