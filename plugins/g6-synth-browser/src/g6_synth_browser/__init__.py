"""Browser tasks for `g6-synth`: seeded web sites, solved through the real Playwright MCP server."""
