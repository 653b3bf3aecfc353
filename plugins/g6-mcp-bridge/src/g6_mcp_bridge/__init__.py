"""A G6 plugin that mounts other MCP servers as components."""

from g6.core import Block, hookimpl


# `tryfirst` puts a hook at the end of pluggy's list, so a server never takes an installed component's name.
@hookimpl(tryfirst=True)
def g6_components() -> list[Block]:
    from g6_mcp_bridge.servers_file import configured_servers

    if not (entries := configured_servers()):
        return []
    from g6_mcp_bridge.block import ServerBlock

    return [ServerBlock(name, entry) for name, entry in entries.items()]
