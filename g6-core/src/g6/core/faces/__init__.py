"""The command line and the MCP server, and what the two share."""
