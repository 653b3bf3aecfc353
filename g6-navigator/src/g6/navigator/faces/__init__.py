"""The command line, the MCP tools and the cards."""
