"""Starts the `g6` command. MCP hosts' saved settings run this module by name."""

from g6.core.faces.cli import main

if __name__ == "__main__":
    main()
